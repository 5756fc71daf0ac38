import type { DropWatcher } from '../intake.js';
import type { OnFailure } from './callbacks.js';
import type { Route } from './route.js';
import type { Outlet } from './target.js';

/** A record that some target refused. `lost` says that none took it. */
export interface Refusal {
  origin: number;
  error: unknown;
  lost: boolean;
}

type OnDrop = (reason: 'late' | 'ahead', record: unknown, target: unknown) => void;

/** Hands the routes' batches to their targets, and keeps what went wrong until the caller asks. */
export class Delivery {
  private readonly refused = new Map<number, { error: unknown; times: number }>();
  private readonly pushes: (() => void)[];

  /** `records` holds those in the batches, by number. */
  constructor(
    private readonly routes: readonly Route[],
    private readonly records: readonly unknown[],
    private readonly onDrop: OnDrop,
    private readonly onThrown: OnFailure,
  ) {
    this.pushes = routes.flatMap((route) => route.outlets.map((outlet) => this.pusher(route, outlet)));
  }

  /** Empties every batch. */
  run(): Refusal[] | undefined {
    const { routes, pushes } = this;
    for (let i = 0; i < pushes.length; i++) {
      try {
        pushes[i]();
      } catch (error) {
        // One target's onStep must not starve the others.
        this.onThrown(error);
      }
    }
    const refusals = this.refused.size > 0 ? this.takeRefusals() : undefined;
    for (let i = 0; i < routes.length; i++) routes[i].batch.length = 0;
    return refusals;
  }

  private pusher({ batch, origins }: Route, outlet: Outlet): () => void {
    const onRefused = (index: number, error: unknown): void => {
      if (batch.values[index] !== null) outlet.refused++;
      const known = this.refused.get(origins[index]);
      if (known) known.times++;
      else this.refused.set(origins[index], { error, times: 1 });
    };
    const watchDrop: DropWatcher = (index) => {
      // An event that is held aside may be dropped long after its batch has been reused.
      const record = this.records[origins[index]];
      return (reason) => {
        outlet.dropped[reason]++;
        this.onDrop(reason, record, outlet.target);
      };
    };
    return () => {
      if (batch.length > 0) outlet.intake.push(batch, onRefused, watchDrop);
    };
  }

  private takeRefusals(): Refusal[] {
    const offers = new Map<number, number>();
    for (const { batch, outlets, origins } of this.routes) {
      for (const origin of origins.slice(0, batch.length))
        offers.set(origin, (offers.get(origin) ?? 0) + outlets.length);
    }
    const refusals = [...this.refused].map(([origin, { error, times }]) => ({
      origin,
      error,
      lost: times === offers.get(origin),
    }));
    this.refused.clear();
    return refusals;
  }
}
