// What an entry of the table is, and the parts that entries share.
import { parseDuration } from '../input/duration.js';
import { type Options, parseChoice, parseInteger } from '../input/options.js';

/** What takes options: either of the windows, either of the histories, `rolling`, or `CustomWindow`. */
export type Kind = 'window' | 'history' | 'rolling' | 'custom';

/** `'keyed'` stands for a window or history that has keys. */
export type Taker = Kind | 'keyed';

export interface Context {
  /** Of the option. */
  name: string;
  kind: Kind;
  isKeyed: boolean;
  /** Whether the options come from a snapshot or a NATS name. */
  isStored: boolean;
  /** All the options, unchecked. */
  given: Options;
  /** The values of those further up the table. */
  earlier: Options;
}

/** `Value` is what `parse` gives, and `Default` what stands for it if the option is not given. */
export interface Entry<Value, Default, Takers extends Taker, Fields> {
  takenBy: readonly Takers[];
  parse(input: unknown, context: Context): Value;
  default?(context: Context): Default;
  /** Why it cannot be given with the others, if so. */
  conflict?(context: Context): string | false;
  /** Plain data that `parse` reads back, or `undefined` to store nothing. By default, the value itself. */
  store?(value: NonNullable<Value>): unknown;
  /** Text that is the same for values that agree. By default, the JSON of what is stored. */
  spell?(value: Value | Default, isMerge: boolean): string;
  /** Whether objects merge although they differ in it. */
  mayDiffer?: true;
  /** Its fields of the engine's settings. */
  settings?(value: Value | Default, all: Options): Fields;
}

/** It only infers an entry's types. */
export function option<Value, Takers extends Taker, Default = undefined, Fields = object>(
  entry: Entry<Value, Default, Takers, Fields>,
): Entry<Value, Default, Takers, Fields> {
  return entry;
}

type Parser<Value> = (input: unknown, context: Context) => Value;

export function integer(least: number, most: number): Parser<number> {
  return (input, { name }) => parseInteger(input, name, least, most);
}

/** To be spread into an entry, since TypeScript infers nothing from a generic call that gives a function. */
export function oneOf<const Value extends string | boolean>(choices: readonly Value[]): { parse: Parser<Value> } {
  return { parse: (input, { name }) => parseChoice(input, name, choices) };
}

/** In milliseconds. */
export function length(rule?: { allowZero: true }): Parser<number> {
  return (input, { name }) => parseDuration(input, name, rule);
}

export function lengthOrInfinity(rule?: { allowZero: true }): Parser<number> {
  return (input, { name }) => (input === Infinity ? input : parseDuration(input, name, rule));
}

type Conflict = (context: Context) => string | false;

/** For an option that means nothing without one of these. */
export function needs(others: readonly string[], what: string): Conflict {
  return ({ name, given }) => others.every((other) => given[other] === undefined) && `${name} needs ${what}.`;
}

/** For an option that rules out each of these. */
export function without(others: readonly string[], reason: string): Conflict {
  return ({ name, given }) => {
    const other = others.find((it) => given[it] !== undefined);
    return other !== undefined && `${name} cannot go with ${other}: ${reason}. Leave out ${name} or ${other}.`;
  };
}
