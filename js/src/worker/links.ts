import type { Endpoint } from 'comlink';
import { show, typeError } from '../errors.js';
import { Connection, type Link } from './connection.js';
import type { Listeners, WorkerLike } from './types.js';

interface Thread extends WorkerLike {
  on(event: string, listener: (value: never) => void): void;
}

function linkToWebWorker(worker: Worker): Link {
  return {
    endpoint: worker,
    terminate: () => worker.terminate(),
    onFailure(listener) {
      worker.addEventListener('error', (event) => {
        event.preventDefault();
        listener(event.message || 'Its script could not be loaded.', false);
      });
    },
  };
}

/** A worker thread is an EventEmitter, where Comlink wants an EventTarget. */
function linkToThread(thread: Thread): Link {
  const target = new EventTarget();
  thread.on('message', (data) => target.dispatchEvent(new MessageEvent('message', { data })));
  return {
    endpoint: Object.assign(target, { postMessage: thread.postMessage.bind(thread) }) as Endpoint,
    terminate: () => thread.terminate(),
    onFailure(listener) {
      thread.on('error', (error: Error | undefined) => listener(error?.message ?? '', true));
      thread.on('exit', (code: number) => listener(`It exited with code ${code}.`, true));
    },
  };
}

export function connectTo(worker: WorkerLike, listeners: Listeners): Connection {
  if (typeof worker?.postMessage !== 'function' || typeof worker.terminate !== 'function')
    throw typeError('WINDROW_INVALID_ARGUMENT', `The first argument must be a Worker; got ${show(worker)}.`);
  return new Connection('on' in worker ? linkToThread(worker as Thread) : linkToWebWorker(worker as Worker), listeners);
}
