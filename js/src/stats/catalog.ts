import { enums, native } from '../bridge/module.js';
import { rangeError, show, typeError } from '../errors.js';
import { didYouMean } from '../input/suggest.js';
import { LIMITS } from '../limits.js';

/** The bits of a statistic's `traits`, which cpp/engine/state/statistic.hpp describes. */
export function Trait(): typeof enums.Trait {
  native();
  return enums.Trait;
}

interface Entry {
  /** Its place in the module's catalog. */
  id: number;
  name: string;
  traits: number;
}

export interface Requested extends Entry {
  quantile: number;
  /** In a cube, the formula that has it. */
  owner?: string;
}

/** How a message about a statistic begins. */
export function showStat({ name, owner }: Requested): string {
  return owner ? `${owner}: '${name}'` : `'${name}'`;
}

let entries: Entry[] | undefined;

function catalog(): Entry[] {
  const module = native();
  return (entries ??= Array.from({ length: module.statisticCount() }, (_, id) => ({
    id,
    name: module.statisticName(id),
    traits: module.statisticTraits(id),
  })).filter(({ name }) => name !== ''));
}

function unknownStat(name: string): Error {
  const percent = /\d+(\.\d+)?/.exec(name.slice(0, 40))?.[0];
  const example = percent && Number(percent) <= 100 ? percent : '99';
  const names = catalog().map((entry) => entry.name + (entry.traits & Trait().isPercentile ? example : ''));
  const range = percent && percent !== example ? ' Percentiles run from 0 to 100.' : '';
  return rangeError(
    'WINDROW_UNKNOWN_STAT',
    `There is no statistic ${show(name)}.${didYouMean(name, [...names, 'median', 'p50', 'approxP50'])}${range}`,
  );
}

export function parseStat(name: unknown): Requested {
  if (typeof name !== 'string') {
    throw typeError('WINDROW_UNKNOWN_STAT', `Each of stats must be a name, such as 'mean'; got ${show(name)}.`);
  }
  const [, stem, percent] = /^([a-z]+)(\d{1,3}(?:\.\d{1,20})?)?$/i.exec(name === 'median' ? 'p50' : name) ?? [];
  const entry = catalog().find((candidate) => candidate.name === stem);
  if (!entry || !(entry.traits & Trait().isPercentile ? Number(percent) <= 100 : !percent)) throw unknownStat(name);
  return { id: entry.id, name, traits: entry.traits, quantile: percent ? Number(percent) / 100 : 0 };
}

export function parseStats(input: unknown): Requested[] {
  if (!Array.isArray(input) || input.length === 0) {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `stats must be an array of one or more names, such as ['mean', 'max']; got ${Array.isArray(input) ? '[]' : show(input)}.`,
    );
  }
  if (input.length > LIMITS.stats) {
    throw rangeError('WINDROW_LIMIT', `stats has at most ${LIMITS.stats} names; got ${input.length}.`);
  }
  return [...new Set<unknown>(input)].map(parseStat);
}

export function anyHas(stats: readonly Requested[], trait: number): boolean {
  return stats.some((stat) => stat.traits & trait);
}

/** Refuses the first statistic for which `isUnfit` holds. `reason` finishes the sentence that begins with its name. */
export function refuseStats(stats: readonly Requested[], isUnfit: (traits: number) => unknown, reason: string): void {
  const unfit = stats.find((stat) => isUnfit(stat.traits));
  if (unfit) throw rangeError('WINDROW_INVALID_OPTION', `${showStat(unfit)} ${reason}`);
}

export function refuseUnmergeable(stats: readonly Requested[], owner: string): void {
  const unfit = stats.find(({ traits }) => !(traits & Trait().merges));
  if (!unfit) return;
  const { name, traits } = unfit;
  const percent = traits & Trait().isPercentile && name !== 'median' ? name.slice(1) : 50;
  const advice = `For quantiles and distinct values, use the sketches, such as 'approxP${percent}' (which follows the 'lower' quantile) and 'approxDistinct'.`;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `${showStat(unfit)} needs the events themselves, which ${owner} does not keep. ${advice}`,
  );
}

/** Statistics that are read from the same state. */
const FAMILIES = [
  ['sum', 'mean', 'sumRate'],
  ['variance', 'std', 'sem'],
  ['timeWeightedMean', 'integral'],
];

function followsFrom(asked: Requested, kept: Requested): boolean {
  return asked.id === kept.id || FAMILIES.some((family) => family.includes(asked.name) && family.includes(kept.name));
}

/** The statistics of a question, which must follow from those that an object keeps. */
export function parseChosenStats(input: unknown, kept: readonly Requested[]): Requested[] {
  const chosen = parseStats(input);
  for (const stat of chosen) {
    if (stat.name === 'count' || stat.name === 'rate' || kept.some((it) => followsFrom(stat, it))) continue;
    throw notAmong(stat.name, kept);
  }
  return chosen;
}

export function notAmong(stat: unknown, kept: readonly Requested[]): Error {
  const names = kept.map(({ name }) => name).join(', ');
  return rangeError(
    'WINDROW_UNKNOWN_STAT',
    `${show(stat)} is not among the stats, which are ${names}. Ask for it in the constructor.`,
  );
}
