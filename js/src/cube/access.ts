import { type Fields, hasFields, type Path } from '../formula/path.js';

const SITES = 48;
const sites = new Map<string, number>();

/**
 * An engine makes an access several times quicker while that place in the source has seen one name alone. Copies made
 * at run time would need eval, which a Content-Security-Policy forbids, so they are written out.
 */
function propertyAt(site: number, from: Fields, name: string): unknown {
  // prettier-ignore
  switch (site) {
    case 0: return from[name]; case 1: return from[name]; case 2: return from[name]; case 3: return from[name];
    case 4: return from[name]; case 5: return from[name]; case 6: return from[name]; case 7: return from[name];
    case 8: return from[name]; case 9: return from[name]; case 10: return from[name]; case 11: return from[name];
    case 12: return from[name]; case 13: return from[name]; case 14: return from[name]; case 15: return from[name];
    case 16: return from[name]; case 17: return from[name]; case 18: return from[name]; case 19: return from[name];
    case 20: return from[name]; case 21: return from[name]; case 22: return from[name]; case 23: return from[name];
    case 24: return from[name]; case 25: return from[name]; case 26: return from[name]; case 27: return from[name];
    case 28: return from[name]; case 29: return from[name]; case 30: return from[name]; case 31: return from[name];
    case 32: return from[name]; case 33: return from[name]; case 34: return from[name]; case 35: return from[name];
    case 36: return from[name]; case 37: return from[name]; case 38: return from[name]; case 39: return from[name];
    case 40: return from[name]; case 41: return from[name]; case 42: return from[name]; case 43: return from[name];
    case 44: return from[name]; case 45: return from[name]; case 46: return from[name]; case 47: return from[name];
    default: return from[name];
  }
}

function siteFor(key: string): number {
  if (!sites.has(key) && sites.size < SITES) sites.set(key, sites.size);
  return sites.get(key) ?? SITES;
}

/** Property names are interned, so that engines compare them by address. */
const interned = (name: string): string => Object.keys({ [name]: 0 })[0];

/** Does what `valueAt` does, for a path that is read from very many records. */
export class Access {
  private readonly name: string;
  private readonly site: number;
  private readonly rest: Access | undefined;
  private readonly text: string;

  constructor({ text, steps }: Path, depth = 0) {
    this.name = interned(steps[depth]);
    this.site = siteFor(`${depth} ${this.name}`);
    this.rest = depth + 1 < steps.length ? new Access({ text, steps }, depth + 1) : undefined;
    this.text = interned(text);
  }

  valueIn(record: Fields): unknown {
    const value = propertyAt(this.site, record, this.name);
    return this.rest === undefined ? value : this.inside(value, record);
  }

  private inside(outer: unknown, record: Fields): unknown {
    let found = outer;
    for (let step = this.rest; step !== undefined; step = step.rest) {
      found = hasFields(found) ? propertyAt(step.site, found, step.name) : undefined;
    }
    return found === undefined ? record[this.text] : found;
  }
}
