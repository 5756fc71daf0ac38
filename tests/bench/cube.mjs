import { Counter, Histogram } from 'prom-client';
import { KeyedWindow } from 'windrow';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, disposing, race } from './harness/race.mjs';
import { atLeast, atMost, size, timeRatio } from './harness/rows.mjs';
import { ByHand, DIMENSIONS, figuresOf, filled, LENGTH, newCube, PANES, requests } from './work/records.mjs';

/** The same answers from the fewest windows of one value. */
class Windows {
  constructor(kept) {
    const windowOf = (stats) => new KeyedWindow({ ...kept, dimensions: DIMENSIONS, stats });
    this.windows = [['count', 'sum'], ['mean', 'max'], ['sum']].map(windowOf);
  }

  push(row) {
    const values = [Number(row.status >= 500), row.ms, row.bytesIn + row.bytesOut];
    this.windows.forEach((window, i) => window.push(row, values[i], row.ts));
  }

  total() {
    const [{ count, sum }, { mean, max }, bytes] = this.windows.map((window) => window.readAll());
    return { requests: count, errors: sum, meanMs: mean, maxMs: max, bytes: bytes.sum, errorRatio: sum / count };
  }
}

async function beside(ours, peer, units, check = (results) => checkAgreement(results.ours, results.peer)) {
  const ns = await race({ ours, peer }, { units, check, rounds: 5 });
  return timeRatio(ns.ours, ns.peer);
}

function besideMaps() {
  const rows = requests(25);
  const ours = disposing(newCube, (cube) => {
    for (let i = 0; i < LENGTH; i++) cube.push(rows[i]);
    return figuresOf(cube.total());
  });
  return beside(ours, { run: () => figuresOf(filled(new ByHand(), rows).total()) }, LENGTH);
}

function besidePromClient() {
  const rows = requests(25);
  const metric = (Kind) => new Kind({ name: 'm', help: 'm', labelNames: DIMENSIONS, registers: [] });
  function run([errors, bytes, latency]) {
    for (const { route, region, status, ms, bytesIn, bytesOut } of rows) {
      const labels = { route, region };
      if (status >= 500) errors.inc(labels);
      bytes.inc(labels, bytesIn + bytesOut);
      latency.observe(labels, ms);
    }
    return [Object.values(bytes.hashMap).reduce((sum, { value }) => sum + value, 0)];
  }
  const ours = disposing(newCube, (cube) => [filled(cube, rows).total().bytes]);
  return beside(ours, { prepare: () => [Counter, Counter, Histogram].map(metric), run }, LENGTH);
}

/** A row comes before each question, so that no answer can be kept from the last. */
function asking(target, rows, ask) {
  filled(target, rows);
  return { run: () => (target.push(rows.at(-1)), ask(target).map(({ errorRatio }) => errorRatio)) };
}

const worstTen = (cube) => cube.rows({ by: ['route'], orderBy: '-errorRatio', limit: 10 });

function worstRoutes() {
  const rows = requests(2000);
  const byHand = asking(new ByHand(), rows, (maps) => maps.worst(10));
  return beside(asking(newCube(), rows, worstTen), byHand, 1);
}

function memoryOf(make, rows) {
  const grown = watchMemory();
  const target = filled(make(), rows);
  const figures = figuresOf(target.total());
  return { bytes: grown().total, figures, target };
}

function besideWindows(kept) {
  const rows = requests(500);
  const [windows, cube] = [() => new Windows(kept), () => newCube(kept)].map((make) => memoryOf(make, rows));
  checkAgreement(cube.figures, windows.figures);
  return { cells: [size(windows.bytes), size(cube.bytes)], figure: (100 * cube.bytes) / windows.bytes };
}

const GROWTH = {
  keys: { kept: PANES, sizes: () => [requests(1000, LENGTH / 10), requests(10_000)] },
  rows: { kept: { duration: '1h' }, sizes: () => [requests(25, LENGTH / 10), requests(25)] },
};

function memoryGrowth({ kept, sizes }) {
  const [small, large] = sizes().map((rows) => memoryOf(() => newCube(kept), rows));
  return { cells: [size(small.bytes), size(large.bytes)], figure: large.bytes / small.bytes };
}

function timeGrowth({ kept, sizes }) {
  const [small, large] = sizes().map((rows) =>
    disposing(
      () => newCube(kept),
      (cube) => [worstTen(filled(cube, rows)).length, cube.total().requests / rows.length],
    ),
  );
  return beside(small, large, 1);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'A cube of six measures: the first of each pair, the second, and the second over the first',
  columns: ['first', 'second', 'ratio'],
  rows: [
    { name: 'a record: cube, Maps of buckets', target: atLeast(0.5, 1), measure: besideMaps },
    { name: 'a record: cube, prom-client', target: atLeast(4, 10), measure: besidePromClient },
    { name: 'the worst ten of 2,000 routes: cube, Maps of buckets', target: atLeast(2, 5), measure: worstRoutes },
    ...Object.entries({ 'a step': PANES, events: { duration: '1h' } }).map(([name, kept]) => ({
      name: `memory with ${name}: three windows, cube`,
      unit: '%',
      target: atMost(75),
      measure: () => besideWindows(kept),
    })),
    ...Object.entries(GROWTH).flatMap(([name, work]) => [
      { name: `memory: a cube, ten times the ${name}`, target: atMost(12), measure: () => memoryGrowth(work) },
      { name: `time: a cube, ten times the ${name}`, target: atMost(15), measure: () => timeGrowth(work) },
    ]),
  ],
};
