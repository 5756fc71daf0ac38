// What the command does with a file and nothing else.
import { parsePath } from '../formula/path.js';
import { dateOrderOf, parseDateText } from '../input/date-text.js';
import type { Arguments } from './arguments.js';
import { Unreadable } from './cells.js';
import { findHeader } from './csv-header.js';
import { namesOf } from './csv.js';
import { Failure, messageOf } from './failure.js';
import { cutterFor, isJson } from './json-text.js';
import { isListOfRecords, leavesOf, recordsIn } from './json.js';
import { missingFigures, NumberColumn } from './numbers.js';
import { formatterFor } from './output.js';
import { START_LENGTH } from './source.js';
import { safe } from './terminal.js';
import { nameOf, textOf } from './text.js';
import { respelled } from './times.js';

interface Field {
  name: string;
  kind: 'time' | 'time of day' | 'number' | 'text' | 'records' | 'empty';
  values: unknown[];
}

const TIME_NAME = /^(t|ts|at|date)$|time|_at$/i;
const ID_NAME = /(^|[\W_])(id|no|code|status|order|zip)$|[a-z]I[dD]$/i;
const UNITS = Object.entries({ ns: 1e17, us: 1e14, ms: 1e11, s: 1e9 });
/** A spreadsheet's days, from 1982 to 2064. */
const isSerialDate = (text: unknown): boolean => /^[345]\d{4}([.,]\d+)?$/.test(String(text));

/** The first values of each field. */
async function sampleOf(source: string, args: Arguments, signal: AbortSignal): Promise<Map<string, unknown[]>> {
  const sample = new Map<string, unknown[]>();
  const add = (name: string, value: unknown): unknown => sample.get(name)?.push(value) ?? sample.set(name, [value]);
  const fault = (message: string, line: number): void => {
    if (sample.size === 0) throw new Failure(`${nameOf(source)}, line ${line}: ${message}`);
  };
  const records = args.records === undefined ? undefined : parsePath(args.records, '--records');
  const read = (line: string): unknown =>
    recordsIn(line, records).flatMap((it) => leavesOf(it).map((leaf) => add(...leaf)));

  let text = '';
  for await (const piece of textOf(source, { encoding: args.encoding, follow: false, signal })) {
    // One JSON document may be the whole file.
    if ((text += piece).length >= START_LENGTH && !/^\s*\{[^\n]*$|^\s*\{\s*\n/.test(text.slice(0, START_LENGTH))) break;
    if (text.length >= 256 * START_LENGTH) break;
  }
  if (text.trim() === '') throw new Failure(`${nameOf(source)} is empty.`);
  if (!isJson(text) || args.columns) {
    const header = findHeader(text.replace(/(?<=\n.*\n)[^\n]+$/, ''), [], args.columns);
    return new Map(namesOf(header, nameOf(source)).map((name, i) => [name, header.sample.map((row) => row[i])]));
  }
  const cutter = cutterFor(text, {
    fault,
    block: (block) =>
      block.text.split('\n').forEach((line, i) => {
        try {
          if (line.trim()) read(line);
        } catch (error) {
          fault(messageOf(error), block.lineOf(i));
        }
      }),
  });
  cutter.write(text);
  cutter.end();
  return sample;
}

function fieldOf(name: string, cells: unknown[], { missing, decimalMark: mark }: Arguments): Field {
  const isMissing = missingFigures(missing);
  const values = cells.filter(
    (cell) => cell !== null && cell !== undefined && !(typeof cell === 'string' && isMissing(cell)),
  );
  const mostly = (test: (text: string) => unknown): boolean =>
    values.filter((value) => typeof value !== 'object' && test(String(value))).length > values.length / 2;
  const numbers = new NumberColumn(name, { mark, isMissing, keepsText: false, mayBeText: false });
  const isTime = (text: string): unknown =>
    /^\d+([.,]\d+)?$/.test(text)
      ? (TIME_NAME.test(name) && (Number(text) >= 1e9 || respelled(text) !== text)) ||
        (/date|datum/i.test(name) && isSerialDate(text))
      : (parseDateText(respelled(text)) ?? dateOrderOf(text));
  const kinds = {
    empty: values.length === 0,
    records: values.some(isListOfRecords),
    time: mostly(isTime),
    'time of day': mostly((text) => /^\d\d?:\d\d/.test(text)),
    number: mostly((text) => !(numbers.read(text, false) instanceof Unreadable)),
    text: true,
  };
  return { name, values, kind: (Object.keys(kinds) as Field['kind'][]).find((kind) => kinds[kind]) ?? 'text' };
}

function suggestion(fields: readonly Field[]): string[] {
  const of = (kind: Field['kind']): Field[] =>
    fields.filter((field) => field.kind === kind && /^[^,=<>]+$/.test(field.name));
  const [[time], [clock], [records]] = [of('time'), of('time of day'), of('records')] as (Field | undefined)[][];
  const number = of('number')
    .filter(({ name }) => !ID_NAME.test(name))
    .at(-1);
  if (records && !time && !number) return ['--records', records.name];
  const first = respelled(String(time?.values[0]));
  const unit = isSerialDate(first) ? 'excel' : UNITS.find(([, least]) => Number(first) >= least)?.[0];
  const isDate = !first.includes(':') && !unit;
  const [group] = of('text').sort((a, b) => new Set(a.values).size - new Set(b.values).size) as (Field | undefined)[];
  const formula =
    number && (/^[a-z_]\w*(\.[a-z_]\w*)*$/i.test(number.name) ? number.name : `field(${JSON.stringify(number.name)})`);
  return [
    ...(time ? ['--time', clock && isDate ? `${time.name},${clock.name}` : time.name, '--every', '1d'] : []),
    ...(unit ? ['--time-unit', unit] : []),
    ...(group ? ['--by', group.name] : []),
    ...['-m', 'count()', ...(formula ? ['-m', `mean(${formula})`] : [])],
  ];
}

const forShell = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export async function listFields(
  source: string,
  args: Arguments,
  words: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const fields = [...(await sampleOf(source, args, signal))].map(([name, cells]) => fieldOf(name, cells, args));
  const exampleOf = ([value = '']: unknown[]): string =>
    (typeof value === 'string' ? value : JSON.stringify(value)).slice(0, 50);
  const rows = fields.map(({ name, kind, values }) => [name, kind, exampleOf(values)]);
  const command = ['windrow', ...words, ...suggestion(fields)].map(forShell).join(' ');
  return [
    ...(await formatterFor('table'))({ names: ['field', 'kind', 'example'], rows }),
    '',
    'Try:',
    `  ${safe(command)}`,
  ];
}
