import { rangeError, show } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { checkOptions, parseInteger } from '../input/options.js';
import { parseTime, type Time } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { parseStats, refuseUnmergeable } from '../stats/catalog.js';
import type { MergeableStat } from '../stats/types.js';
import {
  type Config,
  type KeyOptions,
  parseClock,
  parseMaxKeys,
  storedClock,
  STREAM_OPTIONS,
  type StreamOptions,
  timeLimitFor,
} from './config.js';
import { parseStatOptions } from './stat-options.js';

export type DefaultHistoryStat = 'count' | 'sum' | 'min' | 'max';

export interface HistoryOptions<S extends MergeableStat = DefaultHistoryStat> extends StreamOptions {
  /** The finest stretch of time that is told apart. */
  partition: Duration;
  /** At least this much of the past is always kept. */
  retain: Duration;
  /** Default: count, sum, min and max. */
  stats?: readonly S[];
  /** The most drawers that a level holds, from 2 up. Default 32. `Infinity` never merges partitions. */
  drawers?: number;
  /** Where the grid and the history start. A number is in milliseconds. By default the grid is the epoch's. */
  origin?: Time;
}

export interface KeyedHistoryOptions<S extends MergeableStat = DefaultHistoryStat>
  extends HistoryOptions<S>, KeyOptions {}

const OPTIONS = [...STREAM_OPTIONS, 'partition', 'retain', 'drawers', 'origin'];

export function historyConfig(input: unknown, className: 'TiltedHistory' | 'KeyedHistory'): Config {
  const keyed = className === 'KeyedHistory';
  const options = checkOptions(input, keyed ? [...OPTIONS, 'maxKeys'] : OPTIONS, className);
  const { stats: names = ['count', 'sum', 'min', 'max'], drawers: perLevel = 32 } = options;
  const stats = parseStats(names);
  refuseUnmergeable(stats, 'a history');
  const statOptions = parseStatOptions(options);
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
  const timeLimit = timeLimitFor(partition);
  const origin = options.origin === undefined ? undefined : parseTime(options.origin, 'ms', timeLimit);
  const clock = parseClock(options);
  const maxKeys = parseMaxKeys(options, keyed);
  const { nan, ddof, accuracy, precision, timeUnit } = statOptions;
  return {
    ...clock,
    className,
    stats,
    statOptions,
    fields: { keyed, partition, retain, drawers, origin: origin ?? NaN },
    maxKeys,
    followsTime: true,
    defaultMaxAhead: 60_000,
    timeLimit,
    stored: {
      stats: stats.map((stat) => stat.name),
      ...{ nan, ddof, accuracy, precision, timeUnit, partition, retain, drawers, origin },
      ...storedClock(clock),
      ...(keyed && { maxKeys }),
    },
  };
}

/** Options that govern only how events come in, such as the clock, may differ. */
export function checkMergeable(ours: Config, theirs: Config): void {
  const describe = ({ stored }: Config, name: string): string =>
    name === 'stats' ? `[${[...(stored.stats as string[])].sort().join(', ')}]` : show(stored[name]);
  for (const name of ['partition', 'retain', 'drawers', 'origin', 'stats', 'nan', 'ddof', 'accuracy', 'precision']) {
    const [here, there] = [describe(ours, name), describe(theirs, name)];
    if (here === there) continue;
    throw rangeError(
      'WINDROW_OPTIONS_DIFFER',
      `Histories merge only if their options agree, but ${name} is ${here} here and ${there} in the other.`,
    );
  }
}
