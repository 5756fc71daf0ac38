import { codeOf, isCode } from '../input/item-code.js';
import { parseItem, parseValue } from '../input/value.js';
import { anyHas, type Requested, Trait } from './catalog.js';

/** V8 hashes longer text by its length alone, which would make a `Map` of it quadratic. */
const LONGEST_HASHED = 16_383;

export type Item = number | string;

/** For all that take no text, and so keep no items. */
let numbers: Items | undefined;

/** Turns what a caller pushes into the doubles that the module takes. */
export class Items {
  /** Made for the first item, since most objects never have one. */
  private codes: Map<Item, number> | undefined = undefined;
  private items: Map<number, Item> | undefined = undefined;
  private sweepAt = 1024;
  needsSweep = false;

  constructor(
    /** Whether text is taken as it is, rather than read as a number. */
    readonly takesText: boolean,
    /** Exact statistics need a dictionary, to tell colliding items apart and to give them back. */
    readonly isExact: boolean,
    /** Whether text that the statistics only hash can be had back too, until the next sweep. */
    private readonly keepsText = false,
  ) {}

  /** For one value. With `areNumbers` text is read as a number whatever the statistics are, as a counter's readings must be. */
  static of(stats: readonly Requested[], { keepsText = false, areNumbers = false }): Items {
    if (areNumbers || !stats.every((stat) => stat.traits & Trait().takesItems))
      return (numbers ??= new Items(false, false));
    return new Items(true, anyHas(stats, Trait().tellsItemsApart), keepsText);
  }

  readonly parse = (input: unknown): number | null => {
    if (!this.takesText) return parseValue(input);
    const item = parseItem(input);
    if (item === null || (typeof item === 'number' && !(this.isExact && isCode(item)))) return item;
    if (this.isExact) return this.intern(item);
    const code = codeOf(item as string, 0);
    if (this.keepsText) this.keep(code, item);
    return code;
  };

  itemOf(value: number): Item {
    return this.items?.get(value) ?? value;
  }

  intern(item: Item): number {
    let code = this.codes?.get(item);
    if (code !== undefined) return code;
    code = typeof item === 'number' ? item : codeOf(item, 0);
    for (let attempt = 1; (this.items?.get(code) ?? item) !== item; attempt++) code = codeOf(String(item), attempt);
    this.add(code, item);
    return code;
  }

  private add(code: number, item: Item): void {
    if (typeof item === 'number' || item.length <= LONGEST_HASHED) (this.codes ??= new Map()).set(item, code);
    this.keep(code, item);
  }

  private keep(code: number, item: Item): void {
    this.needsSweep = (this.items ??= new Map()).set(code, item).size >= this.sweepAt;
  }

  /** Forgets the items that are not among `held`. The next sweep waits long enough to pay for this one. */
  sweep(held: ArrayLike<number>): void {
    const live = new Map<number, Item>();
    for (let i = 0; i < held.length; i++) {
      const item = this.items?.get(held[i]);
      if (item !== undefined) live.set(held[i], item);
    }
    this.load(live);
    this.sweepAt = 1024 + 2 * live.size + held.length / 8;
    this.needsSweep = false;
  }

  entries(): [number, Item][] {
    return [...(this.items ?? [])];
  }

  load(entries: Iterable<readonly [number, Item]>): void {
    this.codes = this.items = undefined;
    if (this.takesText) for (const [code, item] of entries) this.add(code, item);
  }
}
