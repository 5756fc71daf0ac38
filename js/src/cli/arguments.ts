import { parseArgs } from 'node:util';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { show } from '../errors.js';
import { DATE_ORDERS } from '../input/date-text.js';
import { parseChoice } from '../input/options.js';
import { didYouMean } from '../input/suggest.js';
import { Failure } from './failure.js';
import { FILE_TIME_UNITS } from './read-options.js';

export const HELP = `\
  windrow orders.csv --by product -m 'revenue=sum(price * quantity)'
  windrow orders.csv.gz --time at --every 1d --zone Europe/Berlin -m 'count()'
  tail -f log.ndjson | windrow --follow --last 1m --by route -m 'p99(ms)'

Reads CSV, TSV or JSON from files, standard input or a ws:// address.
With only a file, it lists the fields.

  -m, --measure [NAME=]FORMULA   A column of the answer; count() by default
  --by FIELD,...                 A row for each value; or NAME=FORMULA
  --filter, --having FORMULA     Choose rows of the input, or of the answer
  --order=-NAME,...  --limit N   Sort (- is falling), and keep the first N
  --time FIELD[,FIELD]           Each row's time; two fields are joined
  --every, --last SPAN           A row for each 1h, 1d, 1mo...; only the latest
  --from, --to TIME              Only rows from one time, and before another
  --zone NAME                    Of days, and of times that name none (UTC)
  --time-unit s|ms|us|ns|excel   --date-order dmy|mdy   --encoding NAME
  --decimal-comma   --decimal-point   --missing TEXT,...
  --columns NAME,...             For a file with no header
  --records PATH                 Where a JSON document has its list of rows
  --subscribe MESSAGE            Sent to a ws:// address when it opens
  --format table|csv|json        A table on a terminal, and else CSV
  --follow                       Keep reading, and show the rows each second
  --save FILE                    Keep the cube there, and carry on from it
`;

const [ONE, MANY, SWITCH] = [{ type: 'string' }, { type: 'string', multiple: true }, { type: 'boolean' }] as const;

const READING = {
  ...{ zone: ONE, 'time-unit': ONE, 'date-order': ONE, encoding: ONE, records: ONE },
  ...{ 'decimal-comma': SWITCH, 'decimal-point': SWITCH, missing: MANY, columns: MANY },
};

const OPTIONS = {
  ...READING,
  ...{ measure: { ...MANY, short: 'm' }, by: MANY, filter: MANY, having: MANY, order: MANY, limit: ONE },
  ...{ time: ONE, every: ONE, last: ONE, from: ONE, to: ONE },
  ...{ subscribe: MANY, format: ONE, follow: SWITCH, save: ONE, help: { ...SWITCH, short: 'h' } },
} as const;

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

const FORMATS = ['table', 'csv', 'json'] as const;
export type Format = (typeof FORMATS)[number];

export type Arguments = ReturnType<typeof parseArguments>;

export const isAddress = (source: string): boolean => /^wss?:\/\//i.test(source);

/** Splits at the commas that are outside brackets and a formula's quotes. */
function listOf(texts: readonly string[] = []): string[] {
  return texts.flatMap((text) => {
    const items = [''];
    let depth = 0;
    for (const [token] of text.matchAll(/(?<!\w)(['"]).*?\1|./gs)) {
      depth += Number('(['.includes(token)) - Number(')]'.includes(token));
      if (token === ',' && depth <= 0) items.push('');
      else items[items.length - 1] += token;
    }
    return items.map((item) => item.trim());
  });
}

function allOf(formulas: readonly string[] = []): string | undefined {
  return formulas.length > 1 ? formulas.map((formula) => `(${formula})`).join(' && ') : formulas[0];
}

function choiceOf<T extends string>(text: string | undefined, flag: string, choices: readonly T[]): T | undefined {
  return text === undefined ? undefined : parseChoice(text.toLowerCase(), flag, choices);
}

/** Strict parsing would refuse `--order -total` and `--missing -999`. */
function valuesOf(args: string[]): { values: Values; positionals: string[] } {
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(OPTIONS, name)) {
      const advice = didYouMean(name, Object.keys(OPTIONS)).replace("'", "'--") || ' See --help.';
      throw new Failure(`There is no option ${rawName}.${advice}`);
    }
    const option = OPTIONS[name as keyof typeof OPTIONS];
    if (option.type === 'boolean') {
      if (value !== undefined) throw new Failure(`${rawName} takes no value.`);
    } else if (value === undefined || (!inlineValue && /^--[a-z]/.test(value))) {
      throw new Failure(`${rawName} needs a value. See --help.`);
    } else if (seen.has(name) && !('multiple' in option)) throw new Failure(`${rawName} is given twice.`);
    seen.add(name);
  }
  return { values: values as Values, positionals };
}

export function parseArguments(args: string[]) {
  const { values, positionals } = valuesOf(args);
  const { limit, encoding, 'decimal-comma': comma, 'decimal-point': point } = values;
  if (limit !== undefined && !/^\d+$/.test(limit)) throw new Failure(`--limit takes a count; got ${show(limit)}.`);
  if (comma && point) throw new Failure('Give --decimal-comma or --decimal-point, not both.');
  if (encoding !== undefined && !normalizeEncoding(encoding)) {
    throw new Failure(`There is no --encoding ${show(encoding)}. Try windows-1252, utf-16le or shift_jis.`);
  }
  const time = listOf(values.time === undefined ? [] : [values.time]);
  if (time.length > 2) throw new Failure('--time takes a field, or two that are joined, as in Date,Time.');
  return {
    ...values,
    sources: positionals,
    /** Whether it says no more than what to read, and how. */
    asksNothing: Object.keys(values).every((name) => name in READING) && !positionals.some(isAddress),
    follow: values.follow === true || positionals.some(isAddress),
    measures: listOf(values.measure ?? ['count()']),
    by: listOf(values.by),
    order: listOf(values.order),
    filter: allOf(values.filter),
    having: allOf(values.having),
    limit: limit === undefined ? undefined : Number(limit),
    time,
    missing: values.missing && listOf(values.missing),
    columns: values.columns && listOf(values.columns),
    decimalMark: comma ? (',' as const) : point ? ('.' as const) : undefined,
    timeUnit: choiceOf(values['time-unit'], '--time-unit', FILE_TIME_UNITS),
    dateOrder: choiceOf(values['date-order'], '--date-order', DATE_ORDERS),
    format: choiceOf(values.format, '--format', FORMATS),
  };
}
