import type { DropWatcher } from '../intake.js';
import type { Id, RecentIds, Scope } from './recent-ids.js';
import type { Reporter } from './reporter.js';
import type { Route } from './route.js';
import type { Origin } from './row.js';
import type { Outlet } from './target.js';

/** Records in a batch. A larger frame goes in several. */
const BATCH = 4096;
const MOST_SEARCHED = 16;

/** A record that waits in the routes' batches. */
export class Batched implements Origin {
  record: unknown = undefined;
  cell = -1;
  number = 0;
  /** The targets that have it or will be offered it, less those that have refused it. */
  takers = 0;
  isEvent = false;
  isReported = false;
  /** Where its id is remembered, if it has one. */
  scope: Scope | undefined = undefined;
  id: Id = '';
}

/** Hands the routes' batches to their targets, and accounts for what they refuse. */
export class Delivery {
  private length = 0;
  /** Used again and again, so that a record costs no object. */
  private readonly batched: Batched[] = [];
  private readonly pushes: (() => void)[];
  private refusals: { batched: Batched; error: unknown }[] = [];

  constructor(
    private readonly routes: readonly Route[],
    private readonly ids: RecentIds,
    private readonly reporter: Reporter,
  ) {
    this.pushes = routes.flatMap((route) => route.outlets.map((outlet) => this.pusher(route, outlet)));
  }

  get isFull(): boolean {
    return this.length === BATCH;
  }

  /** Adds the record that the routes have staged. */
  add({ record, cell, number }: Origin, lacksId: boolean): Batched {
    const { routes } = this;
    const index = this.length++;
    if (index === this.batched.length) this.batched.push(new Batched());
    const batched = this.batched[index];
    batched.record = record;
    batched.cell = cell;
    batched.number = number;
    batched.takers = 0;
    for (let i = 0; i < routes.length; i++) batched.takers += routes[i].commit(index, lacksId);
    return batched;
  }

  /** Whether the staged record may be the correction of one with its id that waits here, and is about to be refused. */
  mayRefuseFirst(id: Id): boolean {
    if (this.length > MOST_SEARCHED) return true;
    const differs = (index: number): boolean => this.routes.some((route) => !route.isRepeatOf(index));
    for (let i = 0; i < this.length; i++) if (this.batched[i].id === id && differs(i)) return true;
    return false;
  }

  /** Empties every batch. */
  run(): void {
    if (this.length === 0) return;
    const { routes, pushes } = this;
    for (let i = 0; i < pushes.length; i++) {
      try {
        pushes[i]();
      } catch (error) {
        // One target's onStep must not starve the others.
        this.reporter.throwLater(error);
      }
    }
    this.length = 0;
    for (let i = 0; i < routes.length; i++) routes[i].batch.length = 0;
    if (this.refusals.length === 0) return;
    for (const { batched, error } of this.refusals.splice(0)) this.reporter.invalidRecord(() => error, batched);
  }

  private pusher({ batch, origins }: Route, outlet: Outlet): () => void {
    const onRefused = (index: number, error: unknown): void => {
      if (batch.values[index] !== null) outlet.refused++;
      this.refuse(this.batched[origins[index]], error);
    };
    const watchDrop: DropWatcher = (index) => outlet.watchDrop(this.reporter, this.batched[origins[index]]);
    return () => {
      if (batch.length > 0) outlet.intake.push(batch, onRefused, watchDrop);
    };
  }

  private refuse(batched: Batched, error: unknown): void {
    if (!batched.isReported) this.refusals.push({ batched, error });
    batched.isReported = true;
    if (--batched.takers > 0) return;
    if (batched.isEvent) this.reporter.counters.events--;
    if (batched.scope) this.ids.forget(batched.scope, batched.id);
  }
}
