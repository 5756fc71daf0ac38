/** What is refused outright. Each is above real use; docs/api.md lists them. */
export const LIMITS = {
  events: 100_000_000,
  keys: 10_000_000,
  keyLength: 4096,
  drawers: 65_536,
  unmergedPartitions: 10_000_000,
  partitions: 2 ** 48,
  panes: 1_000_000,
  points: 1_000_000,
  rows: 5_000_000,
  tiers: 16,
  calendarYears: 1000,
  ago: 1_000_000_000,
  stats: 256,
  measures: 256,
  alerts: 256,
  /** Of a cube: the fields that it reads, and the statistics in its measures. */
  inputs: 1024,
  formulaLength: 4096,
  formulaLevels: 64,
  buckets: 1000,
  dimensions: 32,
  shards: 1024,
  k: 1_000_000,
  snapshotBytes: 2 ** 30,
  /** The range of `Date`, in milliseconds. */
  time: 8.64e15,
} as const;
