// Runs the table: from what a caller gave to checked values, what is stored of them, and the engine's settings.
import { checkOptions, type Options } from '../input/options.js';
import { LIMITS } from '../limits.js';
import type { Context, Entry, Kind, Taker } from './entry.js';
import { invalidOption } from './parsers.js';
import { MAY_BE_UNSET, STORED } from './stored.js';
import { OPTIONS, type OptionTypes } from './table.js';

type Table = typeof OPTIONS;
export type OptionName = keyof Table;

/** The checked value of every option, or its default. */
export type Values = {
  readonly [Name in OptionName]: Table[Name] extends Entry<infer Value, infer Default, Taker, unknown>
    ? Value | Default
    : never;
};

type AllOf<Union> = (Union extends unknown ? (it: Union) => void : never) extends (it: infer All) => void ? All : never;

/** `Settings` in cpp/engine/schema/settings.hpp, but for the columns and statistics. Times are in milliseconds. */
export type Settings = AllOf<ReturnType<NonNullable<Table[OptionName]['settings']>>> & { eventLimit: number };

/** The public types of the options that are taken by this kind. */
export type OptionsOf<T extends Taker> = Pick<
  OptionTypes,
  { [Name in keyof OptionTypes]-?: T extends Table[Name]['takenBy'][number] ? Name : never }[keyof OptionTypes]
>;

export type AnyEntry = Entry<unknown, unknown, Taker, object>;
export const ENTRIES = Object.entries(OPTIONS) as [OptionName, AnyEntry][];

/** A class or function that takes options. */
export interface Owner {
  name: string;
  kind: Kind;
  isKeyed?: boolean;
  /** Options that it reads itself, even if the table has them. */
  own?: readonly string[];
  /** Options that its kind takes and it does not, with the values that they then have. */
  fixed?: Partial<Values>;
}

export interface Parsed {
  given: Options;
  options: Values;
  /** Plain data, from which `fromStored` gives the same values again, functions aside. */
  stored: Options;
  /** Whether they came through `fromStored`. */
  isStored: boolean;
}

export function storedForm(entry: AnyEntry, value: unknown): unknown {
  return entry.store && value !== undefined && value !== null ? entry.store(value) : value;
}

function namesTakenBy({ kind, isKeyed, own = [], fixed = {} }: Owner): string[] {
  const isTaker = (taker: Taker): boolean => taker === kind || (taker === 'keyed' && isKeyed === true);
  const taken = ENTRIES.filter(
    ([name, { takenBy }]) => takenBy.some(isTaker) && !(name in fixed) && !own.includes(name),
  );
  return taken.map(([name]) => name);
}

export function parseOptions(input: unknown, owner: Owner): Parsed {
  const { kind, isKeyed = false, own = [], fixed = {} } = owner;
  const taken = namesTakenBy(owner);
  const given = checkOptions(input, [...taken, ...own], owner.name);
  const unsetWhenStored = (given as { [STORED]?: readonly unknown[] })[STORED];
  const values: Record<string, unknown> = {};
  const stored: Record<string, unknown> = {};
  const context: Context = { name: '', kind, isKeyed, isStored: !!unsetWhenStored, given, earlier: values };
  for (const [name, entry] of ENTRIES) {
    context.name = name;
    const isTaken = taken.includes(name);
    const option = isTaken ? given[name] : undefined;
    if (option === undefined) values[name] = name in fixed ? fixed[name] : entry.default?.(context);
    else {
      const conflict = entry.conflict?.(context);
      if (conflict) throw invalidOption(conflict);
      values[name] = entry.parse(option, context);
    }
    const form = isTaken ? storedForm(entry, values[name]) : undefined;
    if (form !== undefined) stored[name] = form;
  }
  const chosen: Options = { ...given, dip: (given.counter as Options | undefined)?.dip };
  const isUnset = (name: string): boolean => unsetWhenStored?.includes(name) ?? chosen[name] === undefined;
  const unset = MAY_BE_UNSET.filter((name) => values[name] !== undefined && isUnset(name));
  if (unset.length > 0) stored.unset = unset;
  // An object that was built a name at a time is slow to read, and its copy is not.
  return { given, options: { ...values } as Values, stored, isStored: context.isStored };
}

export function settingsOf(options: Values): Settings {
  const settings = { eventLimit: LIMITS.events };
  for (const [name, entry] of ENTRIES) Object.assign(settings, entry.settings?.(options[name], options));
  return settings as Settings;
}
