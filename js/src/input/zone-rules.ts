import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { DAY } from './calendar-unit.js';
import { didYouMean } from './suggest.js';

/** From when an offset holds. Both are in milliseconds. */
export type Transition = readonly [at: number, offset: number];

/** No zone has changed its offset and changed it back within this time. */
const PROBE = 6 * DAY;
/** Transitions are looked for a block of time at once. */
export const BLOCK = 64 * PROBE;
/** No zone had a transition before 1800, so this block stands for all earlier time too. */
export const FIRST_BLOCK = Math.floor(Date.UTC(1800, 0) / BLOCK);
const MOST_CACHED = 8192;

export function blockOf(time: number): number {
  return Math.max(Math.floor(time / BLOCK), FIRST_BLOCK);
}

/** The offset at a time. The first one also holds before its transition. */
export function offsetIn(transitions: readonly Transition[], time: number): number {
  let i = transitions.length - 1;
  while (i > 0 && transitions[i][0] > time) i--;
  return transitions[i][1];
}

/** What `Intl` knows of a zone. It tells only the offset at a time, so transitions are found by search, once. */
export class ZoneRules {
  /** The same for all the names of a zone. */
  readonly name: string;
  private readonly blocks = new Map<number, Transition[]>();

  constructor(private readonly format: Intl.DateTimeFormat) {
    this.name = format.resolvedOptions().timeZone;
  }

  /** The offset at the start of a block, then each change within it. */
  transitionsOf(block: number): readonly Transition[] {
    let found = this.blocks.get(block);
    if (found) return found;
    if (this.blocks.size >= MOST_CACHED) this.blocks.clear();
    this.blocks.set(block, (found = this.search(block * BLOCK)));
    return found;
  }

  private search(start: number): Transition[] {
    let offset = this.ask(start);
    const found: Transition[] = [[start, offset]];
    const last = start + BLOCK - 1000;
    for (let same = start; same < last;) {
      let probe = Math.min(same + PROBE, last);
      if (this.ask(probe) !== offset) {
        // Offsets change on whole seconds.
        while (probe - same > 1000) {
          const middle = same + Math.floor((probe - same) / 2000) * 1000;
          if (this.ask(middle) === offset) same = middle;
          else probe = middle;
        }
        found.push([probe, (offset = this.ask(probe))]);
      }
      same = probe;
    }
    return found;
  }

  private ask(time: number): number {
    const text = this.format.format(Math.min(time, LIMITS.time));
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(.)(\d\d):(\d\d)(?::(\d\d))?/.exec(text) ?? [];
    const size = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
    return sign === '+' ? size : 0 - size;
  }
}

/** The tz database's own names of three letters. `Intl` takes more, and reads 'BST' as Bangladesh's time. */
const SHORT_NAMES = 'CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' ');

export function checkNotAbbreviation(timeZone: unknown): void {
  const name = typeof timeZone === 'string' ? timeZone.trim().toUpperCase() : '';
  if (!/^[A-Z]{3}$/.test(name) || SHORT_NAMES.includes(name)) return;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `timeZone must be an IANA name like 'Europe/London' or 'UTC'; got ${show(timeZone)}. An abbreviation can stand for several zones.`,
  );
}

const known = new Map<string, ZoneRules>();

export function rulesOf(timeZone: unknown): ZoneRules {
  const advice = `timeZone must be an IANA name like 'Europe/Berlin' or 'UTC'; got ${show(timeZone)}.`;
  if (typeof timeZone !== 'string') throw typeError('WINDROW_INVALID_OPTION', advice);
  const name = timeZone.trim().toLowerCase();
  let rules = known.get(name);
  try {
    rules ??= new ZoneRules(new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' }));
  } catch {
    const [typed, names] = [name.replaceAll(' ', '_'), Intl.supportedValuesOf('timeZone')];
    const byCity = names.find((it) => it.toLowerCase().endsWith(`/${typed}`));
    throw rangeError('WINDROW_INVALID_OPTION', advice + didYouMean(byCity ?? typed, names));
  }
  known.set(name, rules);
  return rules;
}
