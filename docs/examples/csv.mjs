// Prints the rolling count, mean and maximum at each row of a file.
//   node csv.mjs FILE [--time timestamp] [--value value] [--duration 1h] [--time-unit s] [--decimal-comma]
import { parseArgs } from 'node:util';
import { SlidingWindow } from 'windrow';
import { readRows } from 'windrow/files';

const text = { type: 'string' };
const options = { time: text, value: text, duration: text, 'time-unit': text, 'decimal-comma': { type: 'boolean' } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const { time = 'timestamp', value = 'value', duration = '1h', 'time-unit': timeUnit } = flags;
const decimalMark = flags['decimal-comma'] ? ',' : undefined;

const window = new SlidingWindow({ duration, stats: ['count', 'mean', 'max'], maxAhead: Infinity });
const reading = { time: [time], texts: [time], numbers: [value], timeUnit, decimalMark, onNote: console.error };
console.log('time,count,mean,max');
await readRows(positionals[0] ?? '-', reading, (row, at) => {
  if (at < window.now) throw new Error(`${row[time]} is before the row above. Sort the file, oldest first.`);
  window.push(row[value], new Date(at));
  console.log([row[time].replace(/.*,.*/, '"$&"'), ...Object.values(window.read())].join());
}).catch(({ message }) => {
  console.error(message);
  process.exitCode = 1;
});
