import { rangeError, show } from '../errors.js';
import { hasFields, type Path, valueAt } from '../formula/path.js';
import { nearestSpelling } from '../input/suggest.js';
import type { Definition } from './definition.js';

export const ROWS_SAMPLED = 100;
const MOST_NAMES_TRIED = 1000;

/** For each field: its steps, the rows with no value in it, whether any row had it, and a name that was near it. */
export type SavedAbsence = [steps: readonly string[], lacked: number, wasSeen: boolean, near: string | null][];

/** A file's byte order mark often ends up in its first name. */
const visible = (text: string): string =>
  text.replace(/[\ufeff\xa0]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Counts the rows that lack each field, and tells a misspelt field from one that is rare. */
export class Absence {
  /** How many of the paths the filter reads. They come first, and are read from every row. */
  readonly filtered: number;
  /** Rows that were read, and rows that passed the filter, since the last `begin`. */
  read = 0;
  passed = 0;
  /** Whether the rows are still among the first, whose names are looked at. */
  isSampling = true;
  /** How many fields no row has had. With none, a row that has them all changes nothing here. */
  unseen: number;
  private readonly paths: readonly Path[];
  private hasPending = false;
  private readonly pendingLacked: Float64Array;
  private readonly pendingUnseen: Float64Array;
  private readonly lacked: Float64Array;
  private readonly wasSeen: Uint8Array;
  private sampled = 0;
  private near: (string | null)[] = [];
  private readonly tried = new Set<string>();

  constructor(private readonly definition: Definition) {
    const { length } = (this.paths = definition.paths);
    this.filtered = new Set(definition.filter?.fields.map(({ path }) => path)).size;
    this.pendingLacked = new Float64Array(length);
    this.pendingUnseen = new Float64Array(length);
    this.lacked = new Float64Array(length);
    this.wasSeen = new Uint8Array(length);
    this.unseen = length;
  }

  /** Forgets what was read but not committed. */
  begin(): void {
    this.read = this.passed = 0;
    if (this.hasPending === false) return;
    this.hasPending = false;
    for (let i = 0; i < this.paths.length; i++) this.pendingLacked[i] = this.pendingUnseen[i] = 0;
  }

  /** `value` is missing. If it is `null` or blank, the row still has the field. */
  lacks(index: number, value: unknown): void {
    this.hasPending = true;
    this.pendingLacked[index]++;
    if (value === undefined) this.pendingUnseen[index]++;
  }

  commit(): void {
    if (this.hasPending === true || this.unseen > 0) this.addPending();
  }

  /** Looks in one of the first records for names that are near those it lacks. */
  sample(record: unknown): void {
    if (!this.isSampling) return;
    this.isSampling = ++this.sampled < ROWS_SAMPLED;
    this.paths.forEach((path, i) => {
      if (this.wasSeen[i] || this.near[i] || path.isQuoted || valueAt(record, path) !== undefined) return;
      this.near[i] = this.nearIn(record, path);
    });
    if (!this.isSampling) this.tried.clear();
  }

  /** The name that rows have, if the field seems to be misspelt. */
  meantBy(path: Path): string | null {
    if (this.unseen === 0) return null;
    const i = this.paths.indexOf(path);
    return this.wasSeen[i] || this.lacked[i] === 0 ? null : this.near[i];
  }

  /** Throws if one of these fields, of these dimensions' or of the filter's seems to be misspelt. */
  checkSpelling(paths: readonly Path[], dimensions: Iterable<number> = []): void {
    if (this.unseen === 0) return;
    const ofKeys = [...dimensions].flatMap((i) => this.definition.dimensions[i].paths);
    for (const path of [...this.paths.slice(0, this.filtered), ...ofKeys, ...paths]) {
      const near = this.meantBy(path);
      if (!near) continue;
      throw rangeError(
        'WINDROW_INVALID_OPTION',
        `No row has had the field ${show(path.text)}, but rows have ${visible(show(near))}. ` +
          `If the name is right, write it as field('${path.steps[0]}')${path.text.slice(path.steps[0].length)}.`,
      );
    }
  }

  counts(): Record<string, number> {
    return Object.fromEntries(this.paths.map(({ text }, i) => [text, this.lacked[i]]));
  }

  saved(): SavedAbsence {
    return this.paths.map(({ steps }, i) => [steps, this.lacked[i], this.wasSeen[i] === 1, this.near[i] ?? null]);
  }

  /** Takes what `saved` gave, of a cube with the same signature. What is not of that form is passed over. */
  add(saved: unknown): void {
    const keys = this.paths.map(({ steps }) => JSON.stringify(steps));
    for (const entry of Array.isArray(saved) ? (saved as unknown[]) : []) {
      const [steps, lacked, wasSeen, near] = Array.isArray(entry) ? (entry as unknown[]) : [];
      const i = keys.indexOf(JSON.stringify(steps));
      if (i < 0) continue;
      if (typeof lacked === 'number' && lacked > 0) this.lacked[i] += lacked;
      if (wasSeen === true) this.see(i);
      if (typeof near === 'string') this.near[i] ??= near;
    }
  }

  clear(): void {
    this.begin();
    this.lacked.fill(0);
    this.wasSeen.fill(0);
    [this.unseen, this.sampled, this.isSampling, this.near] = [this.paths.length, 0, true, []];
    this.tried.clear();
  }

  private addPending(): void {
    for (let i = 0; i < this.paths.length; i++) {
      this.lacked[i] += this.pendingLacked[i];
      if (this.pendingUnseen[i] < (i < this.filtered ? this.read : this.passed)) this.see(i);
    }
    this.begin();
  }

  private see(index: number): void {
    this.unseen -= 1 - this.wasSeen[index];
    this.wasSeen[index] = 1;
  }

  private nearIn(record: unknown, { text, steps }: Path): string | null {
    let [holder, depth] = [record, 0];
    while (hasFields(holder) && holder[steps[depth]] !== undefined) holder = holder[steps[depth++]];
    const prefix = steps.slice(0, depth);
    const isRead = (name: string): boolean =>
      this.paths.some((path) => path.text === name || [...prefix, name].every((step, i) => path.steps[i] === step));
    const nearIn = (object: unknown, wanted: string): string | undefined => {
      const names = hasFields(object) && !Array.isArray(object) ? Object.keys(object).slice(0, MOST_NAMES_TRIED) : [];
      // Most records have the same names as the one before.
      const key = JSON.stringify([text, wanted, names]);
      if (this.tried.has(key)) return undefined;
      this.tried.add(key);
      const unread = names.filter((name) => !isRead(name));
      return nearestSpelling(wanted, unread);
    };
    const near = nearIn(holder, steps[depth]);
    return near === undefined ? (nearIn(record, text) ?? null) : [...prefix, near].join('.');
  }
}
