import type { DimensionValue, Key } from '../input/key.js';
import type { Options } from '../input/options.js';
import { LIMITS } from '../limits.js';
import type { Item } from '../stats/items.js';
import type { Lag } from '../clock/clock.js';
import { VOTERS } from '../clock/settings.js';
import type { StoredGate } from '../clock/stored-gate.js';
import { damaged } from './envelope.js';

/** A key with dimensions is stored as its values, in their order. */
export type StoredKey = Key | DimensionValue[];

export interface StoredEvent {
  key: StoredKey;
  fields?: readonly (number | null)[];
  /** Before version 3, these stood for the fields. */
  value?: number | null;
  y?: number | null;
  time: number;
}

export interface StoredClock extends StoredGate<StoredEvent> {
  /** Present if its lengths were given as text, and so its times are checked for their unit. */
  units?: { isExplicit: boolean };
}

export interface Header {
  class: string;
  options: Options;
  clock: StoredClock;
  /** One for each series of the state, in order. Empty for a class without keys. */
  keys: StoredKey[];
  items: [number, Item][];
  /** A history's, which checks it itself. */
  frame?: unknown;
  /** What its class keeps beside its stream, and checks itself. */
  own?: unknown;
}

type Test = (input: unknown) => boolean;

const isNumber: Test = (input) => typeof input === 'number';
const isCount: Test = (input) => Number.isSafeInteger(input) && (input as number) >= 0;
const isTime: Test = (input) => isNumber(input) && Math.abs(input as number) <= LIMITS.time;
const isTimeOrNone: Test = (input) => input === -Infinity || isTime(input);
const isValue: Test = (input) => input === null || isNumber(input);
const isItem: Test = (input) => isNumber(input) || typeof input === 'string';
const isBoolean: Test = (input) => typeof input === 'boolean';
const isSimpleKey: Test = (input) =>
  typeof input === 'string' ? input.length <= LIMITS.keyLength : isNumber(input) && !Number.isNaN(input);

function listOf(isElement: Test, most = Infinity): Test {
  return (input) => Array.isArray(input) && input.length <= most && input.every(isElement);
}

const isKey: Test = (input) => isSimpleKey(input) || listOf((value) => value === null || isSimpleKey(value))(input);

function optional(isPresent: Test): Test {
  return (input) => input === undefined || isPresent(input);
}

function recordOf<T>(fields: Record<keyof T, Test>): Test {
  return (input) =>
    typeof input === 'object' &&
    input !== null &&
    Object.entries<Test>(fields).every(([name, isField]) => isField((input as Options)[name]));
}

/** The options are left to the constructor, which checks them as it would a caller's. */
export function checkHeader(input: unknown): Header {
  const isEvent = recordOf<StoredEvent>({
    key: isKey,
    fields: optional(listOf(isValue)),
    value: optional(isValue),
    y: optional(isValue),
    time: isTime,
  });
  const isEvents = listOf(isEvent, 4 * VOTERS);
  const isPairs = listOf((pair) => listOf(Number.isFinite)(pair) && (pair as number[]).length === 2, VOTERS);
  const isHeader = recordOf<Header>({
    class: (name) => typeof name === 'string',
    options: recordOf({}),
    clock: recordOf<StoredClock>({
      now: isTimeOrNone,
      newest: isTimeOrNone,
      projected: isTimeOrNone,
      reading: isTimeOrNone,
      turnedLive: isBoolean,
      ahead: isCount,
      held: isEvents,
      isGap: optional(isBoolean),
      believed: optional(
        recordOf({ jumps: isPairs, doubt: Number.isSafeInteger, countedTo: isCount, since: optional(isCount) }),
      ),
      early: optional(isEvents),
      patience: optional((input) => isCount(input) && (input as number) <= 2 * VOTERS),
      votes: optional(isPairs),
      lead: optional((input) => Number.isFinite(input) && (input as number) >= 0),
      first: optional(isEvents),
      isProvisional: optional(isBoolean),
      needsSource: optional(isBoolean),
      areDates: optional(isBoolean),
      count: optional(isCount),
      trial: optional(isEvent),
      lag: optional(recordOf<Lag>({ distance: isNumber, since: isNumber, until: isNumber })),
      units: optional(recordOf({ isExplicit: isBoolean })),
      index: isCount,
    }),
    frame: () => true,
    own: () => true,
    keys: listOf(isKey),
    items: listOf((entry) => Array.isArray(entry) && isNumber(entry[0]) && isItem(entry[1])),
  });
  if (!isHeader(input)) throw damaged('its header is not a possible one.');
  return input as Header;
}
