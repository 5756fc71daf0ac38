import type { Fields } from './path.js';

/** Copies properties: a number to `numbers`, and anything else to `others`, with NaN in `numbers`. */
export type Copier = (record: Fields, numbers: Float64Array, others: unknown[]) => void;

/** Of the first four of `size` names, the first of which goes to the index `i`. */
type MakeCopier = (i: number, size: number, a: string, b: string, c: string, d: string, rest?: Copier) => Copier;

export function put(numbers: Float64Array, others: unknown[], i: number, value: unknown): void {
  numbers[i] = typeof value === 'number' && value === value ? value : ((others[i] = value), NaN);
}

// An engine makes an access several times quicker if that place in the source has one name alone. Copies made at run
// time would need eval, which a Content-Security-Policy forbids, so they are written out. Each is used once.
// prettier-ignore
const unused: MakeCopier[] = [
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
  (i, size, a, b, c, d, rest) => (r, n, o) => { put(n, o, i, r[a]); if (size > 1) put(n, o, i + 1, r[b]); if (size > 2) put(n, o, i + 2, r[c]); if (size > 3) put(n, o, i + 3, r[d]); rest?.(r, n, o); },
];

const copiers = new Map<string, Copier>();

/** Property names are interned, so that engines compare them by address. */
const interned = (name: string): string => Object.keys({ [name]: 0 })[0];

export function copierOf(given: readonly string[]): Copier {
  const [key, names] = [JSON.stringify(given), given.map(interned)];
  const from = (i: number): Copier | undefined => {
    const [a, b, c, d] = names.slice(i);
    return a === undefined ? undefined : unused.pop()?.(i, names.length - i, a, b, c, d, from(i + 4));
  };
  const quick = copiers.get(key) ?? (names.length <= 4 * unused.length ? from(0) : undefined);
  if (quick) copiers.set(key, quick);
  return (
    quick ??
    ((record, numbers, others) => {
      for (let i = 0; i < names.length; i++) put(numbers, others, i, record[names[i]]);
    })
  );
}
