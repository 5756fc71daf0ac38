// An alert's options, checked against what its cube keeps.
import { show } from '../../errors.js';
import { hasFields } from '../../formula/path.js';
import {
  DAY,
  inMilliseconds,
  type Length,
  longestOf,
  parseLength,
  showLength,
  timesIn,
  widthOf,
} from '../../input/calendar-unit.js';
import { parseDuration } from '../../input/duration.js';
import { checkOptions, type Options } from '../../input/options.js';
import type { DimensionKeys } from '../../keys/dimension-keys.js';
import type { Config } from '../../options/config.js';
import { invalidOption } from '../../options/parsers.js';
import { parseLast } from '../../window/questions.js';
import type { DimensionText } from '../dimension-text.js';
import type { CubeStream } from '../schema.js';
import type { AlertOptions } from '../types.js';

const NAMES = ['by', 'where', 'when', 'silent', 'last', 'for', 'every'];
const LEAST_DEFAULT_EVERY = 1000;

/** Lengths of time are in milliseconds. */
export interface Rule {
  /** Plain data that gives the same rule again. */
  stored: Options;
  by: readonly string[];
  where: string | Record<string, DimensionText[]> | undefined;
  /** If there is none, the rule is about silence. */
  when: string | undefined;
  silent: number;
  /** `undefined` is all that the cube keeps. */
  spans: readonly (Length | undefined)[];
  for: number;
  every: Length;
}

/** The step or the finest cell. */
export function cellOf({ tiers, settings: { step, partition } }: Config): Length | undefined {
  return tiers[0]?.unit ?? (step || partition ? inMilliseconds(step || partition) : undefined);
}

function isMadeOf(length: Length, cell: Length): boolean {
  const count = timesIn(length.months && !cell.months ? inMilliseconds(DAY) : length, cell);
  return count > 0;
}

const quoted = (length: Length): string => `'${showLength(length)}'`;

function parseSpan(stream: CubeStream, input: unknown, name: string): Length {
  return stream.config.tiers.length > 0 ? parseLength(input, name) : inMilliseconds(parseDuration(input, name));
}

function defaultEvery({ config }: CubeStream, shortest: number): Length {
  const cell = cellOf(config);
  if (!cell) return inMilliseconds(Math.max(shortest / 10, LEAST_DEFAULT_EVERY));
  return cell.months ? cell : inMilliseconds(Math.ceil(LEAST_DEFAULT_EVERY / cell.milliseconds) * cell.milliseconds);
}

/** Both ends of the span must be edges of cells at every instant. */
function checkCells({ config }: CubeStream, last: Length | undefined, every: Length): void {
  const { tiers, isHistory, settings } = config;
  const cell = cellOf(config);
  if (!cell) return;
  const whole = `must be a whole number of ${isHistory ? 'cells' : 'steps'} of ${quoted(cell)}`;
  if (!isMadeOf(every, cell)) throw invalidOption(`every ${whole}; got ${quoted(every)}.`);
  if (!isHistory) return;
  if (!last) throw invalidOption("A history has no window, so when needs last, like '5m'.");
  if (!isMadeOf(last, cell)) throw invalidOption(`last ${whole}; got ${quoted(last)}.`);
  const tooLong = `last cannot be ${quoted(last)}:`;
  if (longestOf(last) > settings.retain) throw invalidOption(`${tooLong} the history does not keep so much.`);
  const tier = tiers.find(({ keep }) => longestOf(keep) >= longestOf(last));
  if (tier && !(isMadeOf(every, tier.unit) && isMadeOf(last, tier.unit))) {
    const advice = 'Make last and every whole numbers of those, or keep a finer tier for longer.';
    throw invalidOption(`${tooLong} that far back the cells are of ${quoted(tier.unit)}. ${advice}`);
  }
  if (!tier && timesIn(last, cell) >= settings.drawers) {
    throw invalidOption(`${tooLong} only ${settings.drawers - 1} partitions stay apart. Raise drawers, or use tiers.`);
  }
}

function parseWhere({ keys }: CubeStream, where: unknown): Rule['where'] {
  if (where === undefined || typeof where === 'string') return where;
  if (!hasFields(where) || Symbol.iterator in where) {
    throw invalidOption(`where must be like { status: 500 }, or a formula of dimensions; got ${show(where)}.`);
  }
  const { parse } = (keys as DimensionKeys).values;
  const wanted = Object.entries(where).filter(([, values]) => values !== undefined);
  return Object.fromEntries(
    wanted.map(([name, values]) => [name, [values].flat().map((value) => parse(value, name) as DimensionText)]),
  );
}

export function parseRule(stream: CubeStream, input: unknown): Rule {
  const { config } = stream;
  const { by = config.dimensions, when, silent, last, ...options } = checkOptions(input, NAMES, 'It') as AlertOptions;
  if ((when === undefined) === (silent === undefined)) {
    throw invalidOption("Give either when, like 'errorRatio > 0.05', or silent, like '5m'.");
  }
  const lasts = Array.isArray(last) ? [...(last as unknown[])] : [last];
  if (lasts.length === 0) throw invalidOption('last needs at least one span.');
  const spans = lasts.map((it) => {
    if (last === undefined) return undefined;
    if (!config.isHistory) parseLast(it, stream);
    return parseSpan(stream, it, 'last');
  });
  const silence = silent === undefined ? Infinity : parseDuration(silent, 'silent');
  const whole = when === undefined ? Infinity : config.settings.halfLife || config.settings.gap || config.span;
  const shortest = spans.reduce((least, span) => Math.min(least, span ? widthOf(span) : whole), silence);
  const every =
    options.every === undefined ? defaultEvery(stream, shortest) : parseSpan(stream, options.every, 'every');
  if (widthOf(every) < 1) throw invalidOption(`every must be at least 1 ms; got ${show(options.every)}.`);
  if (when !== undefined || last !== undefined) for (const span of spans) checkCells(stream, span, every);
  const where = parseWhere(stream, options.where);
  const names = (Array.isArray(by) ? [...new Set<unknown>(by)] : by) as string[];
  return {
    stored: { by: names, where, when, silent, last: last && lasts, for: options.for, every: options.every },
    by: names,
    where,
    when,
    silent: silence,
    spans,
    for: parseDuration(options.for ?? 0, 'for', { allowZero: true }),
    every,
  };
}
