// Requests with six measures, for a cube and by hand. Runs in Node.js and in the browser.
import { Cube } from 'windrow';
import { seeded } from '../../js/support/random.cjs';
import { randomKeys, START } from './data.mjs';

export const LENGTH = 500_000;
const STEP = 10_000;
export const DIMENSIONS = ['route', 'region'];
export const PANES = { duration: '1h', step: STEP };
const MEASURES = {
  requests: 'count()',
  errors: 'sum(status >= 500)',
  meanMs: 'mean(ms)',
  maxMs: 'max(ms)',
  bytes: 'sum(bytesIn + bytesOut)',
  errorRatio: 'errors / requests',
};

/** Over fifty minutes, so that nothing expires. */
export function requests(routes, length = LENGTH) {
  const random = seeded(4);
  return randomKeys(length, routes).map((route, i) => ({
    ts: START + Math.floor((i * 3e6) / length),
    route,
    region: random.pick(['eu', 'us', 'ap']),
    status: random() < 0.03 ? 500 : 200,
    ms: random.int(1, 9000) / 10,
    bytesIn: random.int(0, 900),
    bytesOut: random.int(0, 9000),
  }));
}

export const newCube = (kept = PANES) => new Cube({ ...kept, time: 'ts', dimensions: DIMENSIONS, measures: MEASURES });
export const figuresOf = (row) => Object.keys(MEASURES).map((name) => row[name]);

export function filled(target, rows) {
  for (let i = 0; i < rows.length; i++) target.push(rows[i]);
  return target;
}

/** By hand: for each route and region, a list of ten-second buckets. */
export class ByHand {
  routes = new Map();

  push({ ts, route, region, status, ms, bytesIn, bytesOut }) {
    let regions = this.routes.get(route);
    if (!regions) this.routes.set(route, (regions = new Map()));
    let buckets = regions.get(region);
    if (!buckets) regions.set(region, (buckets = []));
    const index = Math.floor(ts / STEP);
    let bucket = buckets[buckets.length - 1];
    if (bucket?.index !== index) buckets.push((bucket = { index, count: 0, errors: 0, ms: 0, maxMs: 0, bytes: 0 }));
    bucket.count++;
    if (status >= 500) bucket.errors++;
    bucket.ms += ms;
    if (ms > bucket.maxMs) bucket.maxMs = ms;
    bucket.bytes += bytesIn + bytesOut;
  }

  rowOf(routes) {
    let [requests, errors, ms, maxMs, bytes] = [0, 0, 0, 0, 0];
    for (const route of routes) {
      for (const buckets of this.routes.get(route).values()) {
        for (const bucket of buckets) {
          requests += bucket.count;
          errors += bucket.errors;
          ms += bucket.ms;
          maxMs = Math.max(maxMs, bucket.maxMs);
          bytes += bucket.bytes;
        }
      }
    }
    return { requests, errors, meanMs: ms / requests, maxMs, bytes, errorRatio: errors / requests };
  }

  total() {
    return this.rowOf(this.routes.keys());
  }

  worst(limit) {
    const rows = Array.from(this.routes.keys(), (route) => ({ route, ...this.rowOf([route]) }));
    return rows.sort((a, b) => b.errorRatio - a.errorRatio).slice(0, limit);
  }
}
