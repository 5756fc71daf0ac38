/** All that the gate reads of an event. The time is in milliseconds. */
export interface Timed {
  time: number;
}

/** The rows of a call from the first of these up to the second. */
export type RowRange = [from: number, to: number];

/** What the gate has decided in one call, for its owner to carry out. */
export class Ruling<E extends Timed> {
  /** What goes in, in this order. */
  parts: (RowRange | E)[] = [];
  /** Events that will never go in. */
  readonly dropped: E[] = [];
  /** Whether the object must first be emptied. */
  restarts = false;
  /** To be thrown once the object has been emptied. Nothing goes in. */
  error: Error | undefined = undefined;

  /** `times` are those of the call's rows, with stamps for any that had none. */
  constructor(public times: Float64Array) {}

  addRows(from: number, to: number): void {
    const last = this.parts.at(-1);
    if (Array.isArray(last) && last[1] === from) last[1] = to;
    else this.parts.push([from, to]);
  }

  restart(): void {
    this.parts = [];
    this.restarts = true;
  }
}
