import { serveCube } from 'windrow/worker';

serveCube();
