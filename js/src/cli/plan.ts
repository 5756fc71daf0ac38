// Chooses the cube that answers the arguments exactly, in the least memory.
import type { Statistic } from '../cube/statistics.js';
import { show } from '../errors.js';
import { parsePath } from '../formula/path.js';
import { type Length, longestOf, parseLength, showLength, widthOf, YEAR } from '../input/calendar-unit.js';
import { parseDuration } from '../input/duration.js';
import type { Options } from '../input/options.js';
import { LIMITS } from '../limits.js';
import type { Arguments } from './arguments.js';
import { flatNameOf } from './batch.js';
import { Calendar, Spans } from './calendar.js';
import { Failure } from './failure.js';
import { formulaOfPath, type Formulas, inCube, nameInCube, parseFormulas } from './formulas.js';
import { MISSING } from './numbers.js';
import { TimeColumn } from './times.js';

export interface Plan extends Formulas {
  options: Options;
  /** What chooses and ranks the rows. */
  question: Options;
  /** The part of the question that a history takes; undefined for a window. */
  range: Options | undefined;
  /** `--from`, `--to` and `--last`, in milliseconds. */
  from: number;
  to: number;
  last: number | undefined;
  calendar: Calendar;
  /** Where a record has its time for the cube. */
  timeField: string | undefined;
  /** Set where `--every` is a dimension. */
  spans?: Spans;
  /** Whether the cube can take JSON as it is, where that is plainly written. */
  takesRecords: boolean;
}

/** The name of that dimension. */
export const SPAN = '(span)';
/** The time's field, where the user's own must stay as it is. */
const TIME = '(time)';

/** A window of these panes holds 12,000 years, and no events. */
const PANE = 1e14;
const ALL_TIME = 4 * PANE;
/** A zone's offsets are looked up for all that a history keeps. */
const LONGEST_KEEP = 200 * YEAR;
/** A history of finer cells would not keep even years. */
const FINEST_CELL = 60_000;

const needsEvents = ({ name }: Statistic): boolean => /^(median|p\d.*|rank|distinct|topK)$/.test(name);
const goesByTime = ({ name }: Statistic): boolean => /^(rate|sumRate|integral|timeWeightedMean)$/.test(name);

/** With `--every` the oldest span is whole, and a change of the clocks may have made it longer. */
const keepFor = (last: number, every: Length | undefined): number => last + (every ? 2 * longestOf(every) : 0);

function edgeOf(flag: 'from' | 'to', args: Arguments, calendar: Calendar): number | undefined {
  if (args[flag] === undefined) return undefined;
  const time = new TimeColumn(flag, args, calendar.zone).read(args[flag]);
  if (typeof time === 'number') return time;
  throw new Failure(`--${flag}: ${time.message}`);
}

function checkTimes(args: Arguments, statistics: readonly Statistic[]): void {
  if (args.last && (args.from ?? args.to)) throw new Failure('Give either --last, or --from and --to.');
  if (args.time.length > 0 || args.follow) return;
  const flag = (['every', 'last', 'from', 'to'] as const).find((name) => args[name] !== undefined);
  const statistic = statistics.find((it) => goesByTime(it) || it.name.startsWith('timeOf'));
  if (flag ?? statistic)
    throw new Failure(`${flag ? `--${flag}` : statistic?.name} needs --time, the field with each row's time.`);
}

function historyOptions(
  cell: Length,
  every: Length | undefined,
  last: number | undefined,
  calendar: Calendar,
): Options {
  const most = Math.min(LONGEST_KEEP, widthOf(cell) * LIMITS.unmergedPartitions);
  const keep = last === undefined ? most : Math.min(keepFor(last, every), most);
  return { tiers: { [showLength(cell)]: Math.floor(keep) }, timeZone: calendar.timeZone };
}

/** A row with no time passes, so that it is refused and not lost. */
function rangeFilter(from: number | undefined, to: number | undefined): string {
  const time = formulaOfPath(TIME);
  const bounds = [from !== undefined && `${time} >= ${from}`, to !== undefined && `${time} < ${to}`];
  return `${time} == null || ${bounds.filter(Boolean).join(' && ')}`;
}

export function planOf(args: Arguments): Plan {
  const formulas = parseFormulas(args);
  const { statistics, counters, paths } = formulas.definition;
  checkTimes(args, statistics);
  const calendar = new Calendar(args.zone);
  const every = args.every === undefined ? undefined : parseLength(args.every, '--every');
  if (every && !Number.isInteger(every.milliseconds)) throw new Failure('--every must be whole milliseconds.');
  const last = args.last === undefined ? undefined : parseDuration(args.last, '--last');
  const [from, to] = [edgeOf('from', args, calendar), edgeOf('to', args, calendar)];
  const edges = [from, to].filter((edge) => edge !== undefined);
  if (edges[0] >= edges[1]) throw new Failure(`--from ${show(args.from)} is not before --to ${show(args.to)}.`);

  // Rates, rises and held values need a history's edges. Exact quantiles and distinct counts need a window's events.
  const needsHistory =
    (every !== undefined || edges.length > 0) && (counters.length > 0 || statistics.some(goesByTime));
  const keepsEvents = statistics.some(needsEvents);
  const cell = calendar.cellFor(every, needsHistory ? edges : []);
  const isHistory =
    needsHistory || (every !== undefined && !keepsEvents && (last !== undefined || widthOf(cell) >= FINEST_CELL));
  // Where the cells can give the range, all rows go in, and a saved cube can be asked for another.
  const asksEdges = isHistory && showLength(calendar.cellFor(every, edges)) === showLength(cell);
  const spans = every && !isHistory ? new Spans(every, calendar) : undefined;
  const filtersTimes = edges.length > 0 && !asksEdges;

  const [ownTime, secondTime] = args.time as (string | undefined)[];
  const isShared = ownTime && paths.some((path) => flatNameOf(path) === flatNameOf(parsePath(ownTime, '--time')));
  const hidesTime = Boolean(secondTime ?? spans) || isShared || filtersTimes;
  const timeField = hidesTime ? TIME : ownTime;
  const filters = [args.filter, filtersTimes && rangeFilter(from, to)].filter(Boolean);
  const isLive = args.follow && last !== undefined;

  const options = {
    measures: inCube(formulas.measures),
    dimensions: { ...(spans && { [SPAN]: `field('${spans.field}')` }), ...inCube(formulas.dimensions) },
    filter: filters.map((filter) => `(${filter})`).join(' && ') || undefined,
    time: timeField,
    missing: args.missing ?? MISSING,
    maxKeys: LIMITS.keys,
    ...(isLive ? { clock: 'live' } : { clock: timeField && 'event' }),
    // A file's times all count. In a stream, one wrong year must not push out the rest.
    maxAhead: args.follow && (isHistory || isLive) ? undefined : Infinity,
    ...(isHistory
      ? historyOptions(cell, every, last, calendar)
      : { duration: last === undefined ? ALL_TIME : keepFor(last, every) }),
    ...(!isHistory && last === undefined && !keepsEvents && { step: PANE }),
  };
  const orderBy = args.order.map((item) =>
    item.replace(/^(-?)(.*)$/s, (_, sign: string, name: string) =>
      every && (name === 'from' || name === 'to') ? sign + (spans ? SPAN : name) : sign + nameInCube(name),
    ),
  );
  return {
    ...formulas,
    options,
    question: { having: args.having, orderBy, limit: args.limit },
    range: isHistory ? { ...(every && { every: showLength(every) }), last, ...(asksEdges && { from, to }) } : undefined,
    ...{ from: from ?? -Infinity, to: to ?? Infinity, last, calendar, timeField, spans },
    takesRecords:
      !hidesTime &&
      args.timeUnit !== 'excel' &&
      !args.records &&
      (isHistory || !calendar.timeZone) &&
      !args.follow &&
      !last,
  };
}
