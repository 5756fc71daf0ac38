import { rangeError, show, typeError } from '../errors.js';
import { DAY, longestOf, widthOf, YEAR } from '../input/calendar-unit.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { KeyOf } from '../input/key.js';
import { checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { parseTime, type Time } from '../input/time.js';
import { rulesOf } from '../input/zone-rules.js';
import { Zone } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import { parseStats, refuseUnmergeable } from '../stats/catalog.js';
import type { MergeableStat } from '../stats/types.js';
import {
  checkSameOptions,
  commonConfig,
  type Config,
  type KeyOptions,
  type StreamOptions,
  streamOptionsOf,
  timeLimitFor,
} from './config.js';
import { checkCalendarKeep, parseTiers, showTiers, storedTiers, type Tier, type Tiers } from './tiers.js';

export type DefaultHistoryStat = 'count' | 'sum' | 'min' | 'max';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;

/** Give either `tiers`, or `partition` and `retain`. */
export interface HistoryOptions<S extends MergeableStat = DefaultHistoryStat> extends StreamOptions {
  /** How long the cells of each calendar unit are kept, as in `{ '1m': '2d', '1h': '90d', '1d': '5y' }`. */
  tiers?: Tiers;
  /** The finest stretch of time that is told apart. */
  partition?: Duration;
  /** At least this much of the past is always kept. */
  retain?: Duration;
  /** Default: count, sum, min and max. */
  stats?: readonly S[];
  /** The most drawers that a level holds, from 2 up. Default 32. `Infinity` never merges partitions. */
  drawers?: number;
  /** Where the grid and the history start. A number is in milliseconds. By default the grid is the epoch's. */
  origin?: Time;
  /** An IANA name. Tiers, `every`, `period` and text with no zone follow its wall clock. Default `'UTC'`. */
  timeZone?: string;
  /** Default `'monday'`. */
  weekStart?: (typeof WEEKDAYS)[number];
}

export interface KeyedHistoryOptions<S extends MergeableStat = DefaultHistoryStat, D extends string = never>
  extends Omit<HistoryOptions<S>, 'onDrop'>, KeyOptions<D, KeyOf<D>> {}

/** What a history's config has beyond a window's. */
export interface HistoryConfig extends Config {
  /** Finest first. Empty in a history by partition. */
  tiers: readonly Tier[];
  /** 0 is Monday. */
  weekStart: number;
}

const BY_PARTITION = ['partition', 'retain', 'drawers', 'origin'];
const OPTIONS = [...BY_PARTITION, 'tiers', 'timeZone', 'weekStart'];

/** The options that say where drawers lie. */
interface Frame {
  tiers: Tier[];
  partition: number;
  retain: number;
  drawers: number;
  timeLimit: number;
  spanIsText: boolean;
  /** How far before and after `now` a drawer may reach. */
  back: number;
  ahead: number;
}

function frameByPartition(options: Options): Frame {
  if (options.partition === undefined && options.retain === undefined) {
    throw typeError(
      'WINDROW_INVALID_DURATION',
      "A history needs partition and retain, or else tiers, like { '1m': '2d', '1d': '5y' }.",
    );
  }
  const { drawers: perLevel = 32 } = options;
  const partition = parseDuration(options.partition, 'partition');
  const retain = parseDuration(options.retain, 'retain');
  const drawers = perLevel === Infinity ? Infinity : parseInteger(perLevel, 'drawers', 2, LIMITS.drawers);
  const mostPartitions = drawers === Infinity ? LIMITS.unmergedPartitions : LIMITS.partitions;
  if (retain / partition > mostPartitions) {
    throw rangeError(
      'WINDROW_LIMIT',
      `With drawers: ${drawers}, retain may span at most ${mostPartitions} partitions. Use a longer partition.`,
    );
  }
  // Levels double, and the last holds a drawer more just before it discards.
  const back = drawers === Infinity ? retain + 3 * partition : 4 * retain + (drawers + 2) * partition;
  const spanIsText = typeof options.partition === 'string';
  return { tiers: [], partition, retain, drawers, timeLimit: timeLimitFor(partition), spanIsText, back, ahead: 0 };
}

function frameByTiers(options: Options): Frame {
  const other = BY_PARTITION.find((name) => options[name] !== undefined);
  if (other) {
    throw rangeError('WINDROW_INVALID_OPTION', `tiers replaces ${BY_PARTITION.join(', ')}. Leave out ${other}.`);
  }
  const tiers = parseTiers(options.tiers);
  const last = tiers[tiers.length - 1];
  const [retain, ahead] = [longestOf(last.keep), longestOf(last.unit)];
  const spanIsText = tiers.some((tier) => tier.isText);
  const partition = widthOf(tiers[0].unit);
  return { tiers, partition, retain, drawers: 2, timeLimit: timeLimitFor(1), spanIsText, back: retain + ahead, ahead };
}

function parseZone(timeZone: unknown, { tiers, retain, back, ahead }: Frame): Zone | undefined {
  const rules = timeZone === undefined ? undefined : rulesOf(timeZone);
  if (!rules || rules.name === 'UTC') return undefined;
  if (tiers.length === 0) checkCalendarKeep(retain, 'retain');
  // Where an edge lies can depend on a transition up to two days away.
  return new Zone(rules, Math.ceil(Math.min(back, 5 * LIMITS.calendarYears * YEAR)) + 4 * DAY, ahead + 4 * DAY);
}

export function historyConfig(input: unknown, className: 'TiltedHistory' | 'KeyedHistory'): HistoryConfig {
  const options = checkOptions(input, [...streamOptionsOf(className), ...OPTIONS], className);
  const { stats: names = ['count', 'sum', 'min', 'max'], timeZone, weekStart: day } = options;
  const stats = parseStats(names);
  refuseUnmergeable(stats, 'a history');
  const common = commonConfig(options, className, stats);
  const frame = options.tiers === undefined ? frameByPartition(options) : frameByTiers(options);
  const { tiers, partition, retain, drawers, timeLimit, spanIsText } = frame;
  const zone = parseZone(timeZone, frame);
  const weekStart = parseChoice(typeof day === 'string' ? day.toLowerCase() : day, 'weekStart', WEEKDAYS);
  const origin = options.origin === undefined ? undefined : parseTime(options.origin, 'ms', timeLimit, zone);
  return {
    ...common,
    fields: { ...common.fields, partition, retain, drawers, origin: origin ?? NaN },
    followsTime: true,
    defaultMaxAhead: 60_000,
    timeLimit,
    span: retain,
    neverLateWithin: origin === undefined && !common.fields.counter ? retain / 2 : 0,
    spanIsText,
    zone,
    tiers,
    weekStart: WEEKDAYS.indexOf(weekStart),
    stored: {
      ...common.stored,
      ...(tiers.length > 0 ? { tiers: storedTiers(tiers) } : { partition, retain, drawers, origin }),
      ...(timeZone !== undefined && { timeZone }),
      ...(day !== undefined && { weekStart }),
    },
  };
}

export function checkMergeable(ours: HistoryConfig, theirs: HistoryConfig): void {
  checkSameOptions(ours, theirs, OPTIONS, ({ tiers, zone, weekStart }, name) => {
    if (name === 'tiers' && tiers.length > 0) return showTiers(tiers);
    if (name === 'timeZone') return show(zone?.rules.name ?? 'UTC');
    return name === 'weekStart' ? show(WEEKDAYS[weekStart]) : undefined;
  });
}
