import type { Route } from './route.js';

/** A record that some target refused. `lost` says that none took it. */
export interface Refusal {
  origin: number;
  error: unknown;
  lost: boolean;
}

/** Hands the routes' batches to their targets, and keeps what went wrong until the caller asks. */
export class Delivery {
  private refused = new Map<number, { error: unknown; times: number }>();
  private origins: readonly number[] = [];

  constructor(
    private readonly routes: readonly Route[],
    private readonly onThrown: (error: unknown) => void,
  ) {}

  private readonly onRefused = (index: number, error: unknown): void => {
    const origin = this.origins[index];
    const known = this.refused.get(origin);
    if (known) known.times++;
    else this.refused.set(origin, { error, times: 1 });
  };

  /** Empties every batch. */
  run(): Refusal[] | undefined {
    const { routes } = this;
    for (let i = 0; i < routes.length; i++) {
      const { batch, intakes, origins } = routes[i];
      if (batch.length === 0) continue;
      this.origins = origins;
      for (let j = 0; j < intakes.length; j++) {
        try {
          intakes[j].push(batch, this.onRefused);
        } catch (error) {
          // One target's onStep must not starve the others.
          this.onThrown(error);
        }
      }
    }
    const refusals = this.refused.size > 0 ? this.takeRefusals() : undefined;
    for (let i = 0; i < routes.length; i++) routes[i].batch.length = 0;
    return refusals;
  }

  private takeRefusals(): Refusal[] {
    const offers = new Map<number, number>();
    for (const { batch, intakes, origins } of this.routes) {
      for (const origin of origins.slice(0, batch.length))
        offers.set(origin, (offers.get(origin) ?? 0) + intakes.length);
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
