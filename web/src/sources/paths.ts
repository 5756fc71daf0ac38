import type { Row } from './source';

/** Reads a path as a feed does: `a.b.0`, `a.b[0]`, `a['b.c']`, `data[]`, or a flat name with dots in it. */
export function pathReader(path: string): (source: unknown) => unknown {
  const steps = path
    .split(/\[['"](.*?)['"]\]/)
    .flatMap((part, i) => (i % 2 ? part : part.replace(/\[(\d*)\]/g, '.$1').split('.')))
    .filter(Boolean);
  const child = (parent: unknown, name: string): unknown =>
    typeof parent === 'object' && parent && Object.hasOwn(parent, name) ? (parent as Row)[name] : undefined;
  return (source) => steps.reduce(child, source) ?? child(source, path);
}

/** The fields that the page itself has added are left out. */
export function pathsIn(source: unknown, depth = 3): string[] {
  if (typeof source !== 'object' || source === null || depth === 0) return [];
  return Object.entries(source)
    .filter(([name]) => !/^\$(\d+|value|item|time)$/.test(name))
    .slice(0, 30)
    .flatMap(([name, value]) => {
      const inner = Array.isArray(value) ? [] : pathsIn(value, depth - 1);
      return inner.length > 0 ? inner.map((path) => `${name}.${path}`) : [name];
    });
}

/** Notices the paths of a form that never find anything, as a mistyped one does not. */
export class PathWatch {
  latest: unknown;
  private unfound;

  constructor(
    private readonly noun: string,
    paths: [label: string, path: string][],
  ) {
    this.unfound = paths.flatMap(([label, path]) => (path ? { label, path, read: pathReader(path) } : []));
  }

  see(source: unknown): void {
    this.latest = source;
    if (this.unfound.length > 0) this.unfound = this.unfound.filter(({ read }) => read(source) === undefined);
  }

  hints(): string[] {
    if (this.latest === undefined) return [];
    const has = pathsIn(this.latest).slice(0, 12).join(', ').slice(0, 300) || 'no fields';
    return this.unfound.map(
      ({ label, path }) => `${label}: no ${this.noun} so far has “${path}”. The last one has ${has}.`,
    );
  }
}
