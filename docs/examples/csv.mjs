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
const GROUPED_BY_POINTS = /^[+\u2212-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/;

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

/**
 * The header's names, of which each that is wanted must be there just once.
 * @param {string[]} header
 * @param {string[]} wanted
 */
function columnsOf(header, wanted) {
  const names = header.map(normalize);
  const twin = wanted.find((name) => names.indexOf(normalize(name)) !== names.lastIndexOf(normalize(name)));
  if (twin) throw new Error(`The header has two columns named "${twin}". Rename one.`);
  return names;
}

/**
 * Gives the cell with a decimal point. windrow reads the rest: a blank is missing, and what could be misread is refused.
 * @param {string} cell
 * @param {boolean} decimalComma
 */
function valueOf(cell, decimalComma) {
  if (MISSING.test(cell)) return '';
  if (decimalComma) {
    if (GROUPED_BY_POINTS.test(cell) || !cell.includes('.')) return cell.replaceAll('.', '').replace(',', '.');
    throw new Error(
      `"${cell}" has a point that does not mark thousands. For decimal points, leave out --decimal-comma.`,
    );
  }
  if (!/\d,\d/.test(cell)) return cell;
  throw new Error(`"${cell}" is not a decimal number. Set --decimal-comma, or remove the thousands separators.`);
}

async function main() {
  const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 1) throw new Error(`Usage: ${USAGE}`);
  const window = new SlidingWindow({
    duration: options.duration,
    timeUnit: options['time-unit'],
    stats: ['count', 'mean', 'max'],
  });
  // A window of one event gives that event's time in milliseconds, however it was spelled.
  const lastRow = new SlidingWindow({ size: 1, timeUnit: options['time-unit'], stats: ['timeOfMax'] });
  let newest = -Infinity;

  /** @param {Record<string, string>} row */
  function summarize(row) {
    const time = row[normalize(options.time)];
    // Unix seconds or a spreadsheet's day numbers, taken for milliseconds, would all fall in one window.
    if (!options['time-unit'] && /^[+-]?[\d.]+$/.test(time)) {
      throw new Error(`The time ${time} has no unit. Set --time-unit to s, ms, us or ns, or write ISO 8601 dates.`);
    }
    lastRow.push(0, time);
    // Such a row's results would include later values, and those already printed would lack this one.
    if (lastRow.get('timeOfMax') < newest)
      throw new Error(`${time} is before the row above. Sort the file, oldest first.`);
    newest = lastRow.get('timeOfMax');
    window.push(valueOf(row[normalize(options.value)], options['decimal-comma']), time);
    const { count, mean, max } = window.read();
    return `${[time.includes(',') ? `"${time}"` : time, count, mean, max].join(',')}\n`;
  }

  const wanted = [options.time, options.value];
  const parser = parse({
    ...(await findHeader(positionals[0], wanted)),
    columns: (header) => columnsOf(header, wanted),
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
