import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkAgreement } from './harness/race.mjs';
import { atMost, duration, KB, size } from './harness/rows.mjs';

const ROWS = 10_000_000;
const BLOCK = 10_000;
const fromHere = (file) => fileURLToPath(new URL(file, import.meta.url));

/** A year of orders for 100 products, three seconds apart. */
function writeOrders(file, isCsv) {
  let state = 1;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const orderOf = (order) => ({
    at: `${new Date(Date.UTC(2024, 0) + 3000 * order).toISOString().slice(0, 19)}Z`,
    order,
    product: `p${below(100)}`,
    quantity: 1 + below(9),
    price: below(10_000) / 100,
  });
  fs.writeFileSync(file, isCsv ? 'at,order,product,quantity,price\n' : '');
  for (let start = 0; start < ROWS; start += BLOCK) {
    const orders = Array.from({ length: BLOCK }, (_, i) => orderOf(start + i));
    fs.appendFileSync(file, orders.map((it) => `${isCsv ? Object.values(it) : JSON.stringify(it)}\n`).join(''));
  }
}

const REPORT_USAGE = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())))`;

/** A whole process, from its start: the CPU time of all its threads, its peak memory, and the last column of its CSV. */
function measured(script, ...args) {
  const options = { stdio: ['ignore', 'pipe', 'inherit', 'pipe'], encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, output } = spawnSync(
    process.execPath,
    ['--import', REPORT_USAGE, fromHere(script), ...args],
    options,
  );
  if (status !== 0) throw new Error(`${script} failed.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  const results = output[1].match(/[\d.]+$/gm).map(Number);
  return { ns: (1000 * (userCPUTime + systemCPUTime)) / ROWS, bytes: maxRSS * KB, results };
}

function compare(format, isDaily) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-bench-'));
  const file = path.join(folder, format === 'CSV' ? 'orders.csv' : 'orders.ndjson');
  try {
    writeOrders(file, format === 'CSV');
    const daily = isDaily ? ['--time', 'at', '--every', '1d'] : [];
    const ours = measured('../../dist/cli.js', file, ...daily, '--by', 'product', '-m', 'sum(price * quantity)');
    const day = isDaily ? `"at"::timestamp::date, ` : '';
    const theirs = measured(
      'peers/duckdb.mjs',
      `select ${day}product, sum(price * quantity) from '${file}' group by all order by all`,
    );
    checkAgreement(ours.results, theirs.results);
    return {
      cells: [theirs, ours].flatMap(({ ns, bytes }) => [duration(ns), size(bytes)]),
      figure: ours.ns / theirs.ns,
    };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'The command on ten million rows, beside DuckDB on one thread: CPU time a row, and peak memory',
  columns: ['DuckDB', 'memory', 'windrow', 'memory', 'times as long'],
  rows: Object.entries({ CSV: 4, 'JSON Lines': 2 }).flatMap(([format, most]) =>
    [false, true].map((isDaily) => ({
      name: `${format}, revenue by product${isDaily ? ' and day' : ''}`,
      target: atMost(most),
      measure: () => compare(format, isDaily),
    })),
  ),
};
