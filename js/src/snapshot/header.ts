import type { Key } from '../input/key.js';
import type { Options } from '../input/options.js';
import { LIMITS } from '../limits.js';
import type { Item } from '../stats/items.js';
import type { StreamEvent } from '../stream/batch.js';
import type { ClockState } from '../clock/clock.js';
import { damaged } from './envelope.js';

export interface Header {
  class: string;
  options: Options;
  clock: ClockState;
  /** One for each series of the state, in order. Empty for a class without keys. */
  keys: Key[];
  items: [number, Item][];
  /** A history's, which checks it itself. */
  frame?: unknown;
}

type Test = (input: unknown) => boolean;

const isNumber: Test = (input) => typeof input === 'number';
const isCount: Test = (input) => Number.isSafeInteger(input) && (input as number) >= 0;
const isTime: Test = (input) => isNumber(input) && Math.abs(input as number) <= LIMITS.time;
const isTimeOrNone: Test = (input) => input === -Infinity || isTime(input);
const isValue: Test = (input) => input === null || isNumber(input);
const isItem: Test = (input) => isNumber(input) || typeof input === 'string';
const isKey: Test = (input) =>
  typeof input === 'string' ? input.length <= LIMITS.keyLength : isNumber(input) && !Number.isNaN(input);

function listOf(isElement: Test, most = Infinity): Test {
  return (input) => Array.isArray(input) && input.length <= most && input.every(isElement);
}

function recordOf<T>(fields: Record<keyof T, Test>): Test {
  return (input) =>
    typeof input === 'object' &&
    input !== null &&
    Object.entries<Test>(fields).every(([name, isField]) => isField((input as Options)[name]));
}

/** The options are left to the constructor, which checks them as it would a caller's. */
export function checkHeader(input: unknown): Header {
  const isHeader = recordOf<Header>({
    class: (name) => typeof name === 'string',
    options: recordOf({}),
    clock: recordOf<ClockState>({
      now: isTimeOrNone,
      newest: isTimeOrNone,
      projected: isTimeOrNone,
      reading: isTimeOrNone,
      turnedLive: (flag) => typeof flag === 'boolean',
      ahead: isCount,
      held: listOf(recordOf<StreamEvent>({ key: isKey, value: isValue, y: isValue, time: isTime }), 2),
      index: isCount,
    }),
    frame: () => true,
    keys: listOf(isKey),
    items: listOf((entry) => Array.isArray(entry) && isNumber(entry[0]) && isItem(entry[1])),
  });
  if (!isHeader(input)) throw damaged('its header is not a possible one.');
  return input as Header;
}
