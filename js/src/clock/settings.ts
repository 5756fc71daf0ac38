/** What the gate needs to know of the object that it guards. Lengths of time are in milliseconds. */
export interface GateSettings {
  followsTime: boolean;
  maxAhead: number | undefined;
  defaultMaxAhead: number;
  /** For how long an event counts. */
  span: number;
  /** An event that is less than this before `now` is sure to be taken. */
  neverLateWithin: number;
  /** Whether its lengths of time were given as text, which shows that its times are dates. */
  spanIsText: boolean;
}

export interface GateOwner {
  /** Whether it tells of what `now` passes, as `onStep` does. Then the end of each call counts as a read. */
  reportsAsItGoes?: boolean;
  /** Only a history has this, since it may keep an event for longer than `span`: its oldest time at a `now`. */
  keptFrom?: (now: number) => number;
}

/** A vote is among this many events in a row, and half of them carry it. */
export const VOTERS = 32;
export const MAJORITY = VOTERS / 2;
