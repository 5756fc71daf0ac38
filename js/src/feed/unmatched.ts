import { show, typeError, type WindrowError } from '../errors.js';
import { hasFields } from '../formula/path.js';
import { didYouMean } from '../input/suggest.js';
import type { IntakeField } from '../intake.js';
import type { Field, Row } from './row.js';

/** A path that finds nothing in this many is taken to be wrong. */
const TRIES = 100;
const MOST_FIELDS = 1000;
const DEEPEST_FIELD = 4;

/** Keeps the paths that have found nothing so far, and the fields that the records had instead. */
export class Unmatched {
  private readonly wanted = new Set<string>();
  private readonly found = new Set<string>();
  private readonly told = new Set<string>();
  private readonly fields = new Set<string>();

  /** `current` gives the record that is being read. */
  constructor(
    readonly current: () => unknown,
    private readonly tell: (error: WindrowError, source: unknown) => void,
  ) {}

  readonly list = (): { paths: string[]; fields: string[] } => ({
    paths: [...this.wanted].filter((path) => !this.found.has(path)),
    fields: [...this.fields],
  });

  /** Watches fields that are read from the same records. Each comes with what it is, such as 'a value'. */
  watch(row: Row, fields: (readonly [string, Field | undefined])[]): Watch {
    const watched = fields.flatMap(([what, field]) =>
      field?.path === undefined ? [] : { what, path: field.path, isFound: () => row.get(field) !== undefined },
    );
    return this.watchFor(watched);
  }

  /** `field('…')` says that a name is meant as it stands. */
  watchFormula(row: Row, fields: readonly IntakeField[], columns: readonly Field[], what: string): Watch {
    const doubted = columns.filter((_, i) => !fields[i].path.isQuoted);
    return this.watch(
      row,
      doubted.map((field) => [what, field]),
    );
  }

  watchFor(paths: Watched[], among = 'records'): Watch {
    for (const { path } of paths) if (path !== undefined) this.wanted.add(path);
    return new Watch(this, paths, among);
  }

  /** Says whether the path has ever found anything. */
  check({ path, isFound }: Watched): boolean {
    if (path === undefined) return isFound();
    if (isFound()) this.found.add(path);
    return this.found.has(path);
  }

  noteFields(source: unknown, prefix = '', depth = 1): void {
    if (!hasFields(source) || (prefix !== '' && Array.isArray(source))) return;
    for (const name of Object.keys(source)) {
      if (this.fields.size >= MOST_FIELDS) return;
      const path = name.includes('.') && prefix ? `${prefix}['${name}']` : prefix ? `${prefix}.${name}` : name;
      this.fields.add(path);
      if (depth < DEEPEST_FIELD) this.noteFields(source[name], path, depth + 1);
    }
  }

  report({ what, path, effect = '' }: Watched, among: string, source: unknown): void {
    if (path !== undefined && this.told.size === this.told.add(path).size) return;
    const dotted = path && [...this.fields].find((field) => field !== path && undotted(field) === path);
    const hint = dotted ? ` Did you mean "${dotted}"?` : didYouMean(path ?? '', [...this.fields]);
    const where = path === undefined ? '' : ` at ${show(path)}`;
    const message = `None of the first ${TRIES} ${among} has ${what}${where}${effect}.${path ? hint : ''}`;
    this.tell(Object.assign(typeError('WINDROW_INVALID_OPTION', message), { path }), source);
  }
}

const undotted = (field: string): string => field.replace(/\['(.*?)'\]/g, '.$1');

interface Watched {
  /** Such as 'a value'. */
  what: string;
  /** A function has none. */
  path: string | undefined;
  effect?: string;
  isFound: () => boolean;
}

export class Watch {
  isActive: boolean;
  private tries = 0;

  constructor(
    private readonly unmatched: Unmatched,
    private waiting: Watched[],
    private readonly among: string,
  ) {
    this.isActive = waiting.length > 0;
  }

  /** Looks at the current record. Call it only while `isActive`. */
  look(): void {
    const { unmatched } = this;
    this.waiting = this.waiting.filter((watched) => !unmatched.check(watched));
    this.isActive = this.waiting.length > 0 && ++this.tries < TRIES;
    if (this.waiting.length === 0) return;
    const source = unmatched.current();
    unmatched.noteFields(source);
    if (!this.isActive) for (const watched of this.waiting) unmatched.report(watched, this.among, source);
  }
}
