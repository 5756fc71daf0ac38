import type { Fields } from './path.js';

const SITES = 48;
const claims = new Map<string, number>();
let claimed = 0;

/** The first of a run of sites that this list of names has to itself, or a number past them all if too few are left. */
export function claimSites(names: readonly string[]): number {
  const key = JSON.stringify(names);
  if (!claims.has(key) && claimed + names.length <= SITES) {
    claims.set(key, claimed);
    claimed += names.length;
  }
  return claims.get(key) ?? SITES;
}

/** Property names are interned, so that engines compare them by address. */
export const interned = (name: string): string => Object.keys({ [name]: 0 })[0];

/**
 * Copies one or more properties: a number to `n`, and anything else to `o`, with NaN in `n`.
 *
 * An engine makes an access several times quicker while that place in the source has seen one name alone. Copies made
 * at run time would need eval, which a Content-Security-Policy forbids, so they are written out.
 */
export function copyProperties(
  site: number,
  from: Fields,
  names: readonly string[],
  n: Float64Array,
  o: unknown[],
): void {
  const end = names.length;
  let i = 0;
  let v;
  /* eslint-disable no-fallthrough */
  // prettier-ignore
  switch (site) {
    case 0: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 1: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 2: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 3: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 4: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 5: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 6: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 7: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 8: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 9: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 10: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 11: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 12: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 13: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 14: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 15: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 16: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 17: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 18: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 19: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 20: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 21: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 22: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 23: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 24: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 25: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 26: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 27: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 28: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 29: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 30: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 31: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 32: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 33: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 34: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 35: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 36: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 37: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 38: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 39: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 40: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 41: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 42: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 43: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 44: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 45: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 46: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    case 47: n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN); if (++i === end) return;
    default: for (; i < end; i++) n[i] = typeof (v = from[names[i]]) === 'number' && v === v ? v : ((o[i] = v), NaN);
  }
  /* eslint-enable no-fallthrough */
}
