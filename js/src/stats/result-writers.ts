/** The first four names of a list, and where their values lie. A shorter list repeats its last. */
export interface Fields {
  a: string;
  b: string;
  c: string;
  d: string;
  toB: number;
  toC: number;
  toD: number;
}

export type Writer = (to: Record<string, unknown>, fields: Fields, values: Float64Array, at: number) => void;

// An engine makes a store several times quicker while that place in the source has seen one name alone. Copies made
// at run time would need eval, which a Content-Security-Policy forbids, so they are written out.
// prettier-ignore
const WRITERS: readonly Writer[] = [
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
  (to, f, v, at) => { to[f.a] = v[at]; to[f.b] = v[at + f.toB]; to[f.c] = v[at + f.toC]; to[f.d] = v[at + f.toD]; },
];

const owners: string[] = [];

export function fieldsOf(names: readonly string[]): Fields {
  const [toB, toC, toD] = [1, 2, 3].map((index) => Math.min(index, names.length - 1));
  return { a: names[0], b: names[toB], c: names[toC], d: names[toD], toB, toC, toD };
}

/** So many go to the lists of the first objects. Their results can then be optimized away altogether. */
const FOR_FIRST_COMERS = 7;

/** The writer that these names have to themselves, unless all that they may have are taken. */
export function claimWriter({ a, b, c, d }: Fields, isReadOften: boolean): Writer | undefined {
  const owner = [a, b, c, d].join();
  if (owners.length < (isReadOften ? WRITERS.length : FOR_FIRST_COMERS) && !owners.includes(owner)) owners.push(owner);
  return WRITERS[owners.indexOf(owner)];
}
