import { SlidingWindow } from 'windrow';

function pushAndGet(window, stat, values, times, out) {
  for (let i = 0; i < values.length; i++) {
    window.push(values[i], times[i]);
    out[i] = window.get(stat);
  }
  return out;
}

/**
 * Push and get on a time window. Every run has a new window, since its times start again.
 * @returns {import('../harness/race.mjs').Side}
 */
export function windrowTimedStream(values, times, stat, duration) {
  const out = new Float64Array(values.length);
  return {
    prepare: () => new SlidingWindow({ stats: [stat], duration }),
    run: (window) => pushAndGet(window, stat, values, times, out),
    release: (window) => window.dispose(),
    units: values.length,
  };
}
