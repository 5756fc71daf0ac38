import type { LockRequest } from './place.js';

const PING = 1000;
const UNANSWERED_PINGS = 4;
export const LEASE = (UNANSWERED_PINGS - 1) * PING;

/**
 * Browsers freeze tabs, and pages that Back may return to, with their locks. So those who wait ask whether the holder
 * is awake, and take the lock from one that does not answer.
 */
export async function holdWebLock(name: string, { signal, steal, onHeld }: LockRequest): Promise<void> {
  const released = new Promise((resolve) => signal.addEventListener('abort', resolve));
  // Pages have locks only on https and on loopback.
  const locks = globalThis.navigator?.locks;
  if (!locks) {
    onHeld();
    return void (await released);
  }

  const channel = new BroadcastChannel(name);
  const waiting = new AbortController();
  let [isHeld, mustSteal, unanswered] = [false, steal, 0];
  channel.onmessage = ({ data }) => {
    if (data === 'awake') unanswered = 0;
    else if (isHeld) channel.postMessage('awake');
  };
  const timer = setInterval(() => {
    if (unanswered++ < UNANSWERED_PINGS) return channel.postMessage('anyone?');
    mustSteal = true;
    waiting.abort();
  }, PING);
  void released.then(() => waiting.abort());
  const hold = (): unknown => {
    clearInterval(timer);
    if (signal.aborted) return;
    isHeld = true;
    onHeld();
    return released;
  };
  // A request also rejects when it is given up, and when its lock is taken away.
  const unlessExpected = (error: Error): unknown => error.name === 'AbortError' || Promise.reject(error);
  try {
    if (!mustSteal) await locks.request(name, { signal: waiting.signal }, hold).catch(unlessExpected);
    if (mustSteal && !isHeld && !signal.aborted) await locks.request(name, { steal: true }, hold).catch(unlessExpected);
  } finally {
    clearInterval(timer);
    channel.close();
  }
}
