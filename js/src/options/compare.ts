import { rangeError, show } from '../errors.js';
import { type AnyEntry, ENTRIES, type Parsed, storedForm } from './parse.js';

type Compared = Pick<Parsed, 'options' | 'stored' | 'isStored'>;

function spell(entry: AnyEntry, value: unknown, isMerge: boolean): string {
  if (entry.spell) return entry.spell(value, isMerge);
  const form = storedForm(entry, value);
  return typeof form === 'object' ? JSON.stringify(form) : show(form);
}

function yields(one: Compared, other: Compared, name: string): boolean {
  return other.isStored && (one.stored.unset as string[] | undefined)?.includes(name) === true;
}

/** The first, as in `nan is "skip" here and "propagate"`. */
export function differenceOf(ours: Compared, theirs: Compared, isMerge: boolean): string | undefined {
  for (const [name, entry] of ENTRIES) {
    if ((isMerge && entry.mayDiffer) || yields(ours, theirs, name) || yields(theirs, ours, name)) continue;
    const [here, there] = [ours, theirs].map(({ options }) => spell(entry, options[name], isMerge));
    if (here !== there) return `${name} is ${here} here and ${there}`;
  }
  return undefined;
}

export function countersDoNotMerge(): Error {
  return rangeError(
    'WINDROW_INVALID_ARGUMENT',
    "Counters do not merge: a rise needs all of a key's readings in one place. Give each source its own key.",
  );
}

export function checkMergeable(ours: Compared, theirs: Compared): void {
  if (ours.options.counter || theirs.options.counter) throw countersDoNotMerge();
  const difference = differenceOf(ours, theirs, true);
  if (!difference) return;
  throw rangeError('WINDROW_OPTIONS_DIFFER', `They merge only if their options agree, but ${difference} in the other.`);
}
