import { memoryUsage } from 'windrow';

/** Bytes in use in the module and on the JavaScript heap (typed arrays included), after a full collection. */
function bytesInUse() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { module: memoryUsage().used, heap: heapUsed + arrayBuffers };
}

/** Gives a function that tells how many more bytes are in use than at this call. */
export function watchMemory() {
  const before = bytesInUse();
  return () => {
    const after = bytesInUse();
    const module = after.module - before.module;
    const heap = after.heap - before.heap;
    return { module, heap, total: module + heap };
  };
}
