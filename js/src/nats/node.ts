export { publisher } from './publisher.js';
export { remote } from './remote.js';
export { serve } from './serve.js';
