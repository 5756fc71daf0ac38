import { serve } from 'windrow/worker';
import { Monitor } from './monitor';

serve((emit) => new Monitor(emit));
