// Streams a CSV file of any length, and prints the rolling count, mean and maximum at each row.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse';
import { SlidingWindow } from 'windrow';

const USAGE = 'csv.mjs FILE [--time COLUMN] [--value COLUMN] [--duration 1h] [--time-unit s] [--decimal-comma]';
const OPTIONS = {
  time: { type: 'string', default: 'timestamp' },
  value: { type: 'string', default: 'value' },
  duration: { type: 'string', default: '1h' },
  'time-unit': { type: 'string' },
  'decimal-comma': { type: 'boolean', default: false },
};

const MISSING = /^(n\/?a|nan|null)$/i;

/** @param {string} name */
const normalize = (name) => name.replaceAll('"', '').trim().toLowerCase();

/**
 * Finds the header, which may lie under a title, and with it the delimiter.
 * @param {string} file
 * @param {string[]} wanted
 */
async function findHeader(file, wanted) {
  const start = Buffer.concat(await createReadStream(file, { end: 65_535 }).toArray());
  const lines = new TextDecoder(start[0] === 0xff ? 'utf-16le' : 'utf-8').decode(start).split(/\r\n|\r|\n/);
  for (const [index, line] of lines.entries()) {
    for (const delimiter of [',', ';', '\t', '|']) {
      const names = line.split(delimiter).map(normalize);
      if (wanted.every((name) => names.includes(normalize(name)))) return { delimiter, from_line: index + 1 };
    }
  }
  throw new Error(`There is no header with the columns "${wanted.join('" and "')}". Set --time and --value.`);
}

async function main() {
  const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 1) throw new Error(`Usage: ${USAGE}`);
  const window = new SlidingWindow({
    duration: options.duration,
    timeUnit: options['time-unit'],
    stats: ['count', 'mean', 'max'],
  });

  /** @param {Record<string, string>} row */
  function summarize(row) {
    const time = row[normalize(options.time)];
    // Unix seconds or a spreadsheet's day numbers, taken for milliseconds, would all fall in one window.
    if (!options['time-unit'] && /^[+-]?[\d.]+$/.test(time)) {
      throw new Error(`The time ${time} has no unit. Set --time-unit to s, ms, us or ns, or write ISO 8601 dates.`);
    }
    let value = row[normalize(options.value)].replace(MISSING, '');
    if (options['decimal-comma']) value = value.replace(/\.(?=\d{3}\b)/g, '').replace(',', '.');
    // windrow reads the text itself: a blank is a missing value, and what could be misread is refused.
    window.push(value, time);
    if (window.dropped.late > 0) throw new Error(`${time} is older than the window. Sort the file, oldest first.`);
    const { count, mean, max } = window.read();
    return `${[time, count, mean, max].join(',')}\n`;
  }

  const parser = parse({
    ...(await findHeader(positionals[0], [options.time, options.value])),
    columns: (names) => names.map(normalize),
    record_delimiter: ['\r\n', '\n', '\r'],
    bom: true,
    trim: true,
    relax_quotes: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    on_record(row, { lines }) {
      try {
        return summarize(row);
      } catch (cause) {
        throw new Error(`line ${lines}: ${cause.message}`, { cause });
      }
    },
  });
  console.log('time,count,mean,max');
  await pipeline(createReadStream(positionals[0]), parser, process.stdout);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
