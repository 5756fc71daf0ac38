import { STEPS, type Key, type Trace } from '../protocol';

type Sample<Name extends string> = Partial<Record<Name, number>>;

/** What windows reported at each of their latest steps, for each key. */
export class StepLog<Name extends string> {
  /** Where the first step began. */
  start = NaN;

  private readonly byKey = new Map<Key | null, Map<number, Sample<Name>>>();
  private newest = NaN;
  private newestSeenAt = 0;

  constructor(private readonly step: number) {}

  add(key: Key | null, to: number, stats: Sample<Name>): void {
    let samples = this.byKey.get(key);
    if (!samples) this.byKey.set(key, (samples = new Map()));
    samples.set(to, { ...samples.get(to), ...stats });
    if (Number.isNaN(this.start)) this.start = to - this.step;
    if (to <= this.newest) return;
    this.newest = to;
    this.newestSeenAt = Date.now();
  }

  /** The end of the latest step. An empty window reports none, so then it moves on with the wall clock. */
  get end(): number {
    if (Number.isNaN(this.newest)) return Date.now();
    const missed = Math.floor((Date.now() - this.newestSeenAt) / this.step);
    return this.newest + (missed < 2 ? 0 : missed * this.step);
  }

  /** Windows that share a log close a step a moment apart, so the step before fills in. */
  latest(key: Key | null): Sample<Name> {
    const { end } = this;
    const samples = this.byKey.get(key);
    return { ...samples?.get(end - this.step), ...samples?.get(end) };
  }

  trace(key: Key | null, names: readonly Name[]): Trace<Name> {
    const { end, step } = this;
    const samples = this.byKey.get(key);
    const rows = Array.from({ length: STEPS + 1 }, (_, i) => samples?.get(end - (STEPS - i) * step));
    const columns = Object.fromEntries(names.map((name) => [name, rows.map((row) => row?.[name] ?? null)]));
    return { end, step, columns: columns as Trace<Name>['columns'] };
  }

  /** Forgets the steps that have left the chart. */
  prune(): void {
    const oldest = this.end - STEPS * this.step;
    for (const [key, samples] of this.byKey) {
      for (const to of samples.keys()) {
        if (to >= oldest) break;
        samples.delete(to);
      }
      if (samples.size === 0) this.byKey.delete(key);
    }
  }
}
