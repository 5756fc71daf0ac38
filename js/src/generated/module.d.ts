// Written by hand: the types of what cpp/bindings exports. Addresses are in bytes.

export interface Handle {
  delete(): void;
}

export interface SettingsFields {
  keyed: boolean;
  skipsNaN: boolean;
  ddof: number;
  interpolation: number;
  accuracy: number;
  precision: number;
  size: number;
  duration: number;
  ticks: number;
  daba: boolean;
  eventLimit: number;
  step: number;
  grace: number;
  reportsSteps: boolean;
  partition: number;
  retain: number;
  drawers: number;
  origin: number;
  alpha: number;
  halfLife: number;
  adjust: boolean;
  counter: boolean;
  staleAfter: number;
  centered: boolean;
  closedLeft: boolean;
  closedRight: boolean;
  minCount: number;
}

export interface Settings extends SettingsFields {
  want(statistic: number, quantile: number): void;
}

export interface Buffer extends Handle {
  address(): number;
}

export interface Stream extends Handle {
  address(): number;
  canStage(): boolean;
  openStage(): number;
  closeStage(cursor: number): void;
  glider(): number;
  canGlide(): boolean;
  canSlideSorted(): boolean;
  roomFor(slot: number, events: number, ordered: boolean): number;
  secure(bytes: number, slots: number): void;
  push(from: number, to: number): number;
  pop(count: number): void;
  advance(time: number): void;
  /** The slot plus one, or 0 if no step is due. */
  closeStep(time: number): number;
  length(): number;
  now(): number;
  late(): number;
  clear(): void;
  remove(slot: number): void;
  /** The slot plus one, or 0 if there is none. */
  takeForgotten(): number;
  forgetsAt(newest: number, time: number): boolean;
  merge(other: Stream, slots: Buffer, slotCount: number): void;
  load(state: Buffer, seriesCount: number): void;
  sendState(): void;
  sendHeldValues(): void;
  sendForgottenAt(time: number): void;
  sendValueOfEachKey(request: number): void;
  sendMostFrequent(slot: number, request: number, k: number): void;
}

export interface BlockRunner extends Handle {
  capacity(): number;
  values(): number;
  results(): number;
  spare(): number;
  start(count: number, isStart: boolean): void;
  run(request: number): void;
}

export interface Roller extends Handle {
  rowsAtOnce(): number;
  input(column: number): number;
  start(): void;
  roll(rows: number): void;
  results(request: number): number;
}

export interface Module {
  batchSize(): number;
  exchangeAddress(field: number): number;
  usedBytes(): number;
  statisticCount(): number;
  statisticName(index: number): number;
  statisticTraits(index: number): number;
  blankSettings(): Settings;
  makeBuffer(bytes: number): Buffer;
  makeStream(settings: Settings): Stream;
  makeBlockRunner(settings: Settings, arrayLength: number, spareLength: number): BlockRunner;
  makeRoller(settings: Settings, rowCount: number, groupCount: number, hasTimes: boolean): Roller;
  addTier(settings: Settings, unit: number, keep: number, weekStart: number): void;
  resizeTransitions(stream: Stream, count: number): number;
  query(stream: Stream, slot: number, now: number, from: number, to: number): void;
  sendQueryOfEachKey(stream: Stream, request: number, now: number, from: number, to: number): void;
  sendSeries(stream: Stream, slot: number, now: number): boolean;
  sendLayout(stream: Stream, slot: number, now: number): boolean;
  findPeriod(stream: Stream, now: number, unit: number, origin: number, ago: number): void;
  findDrawer(stream: Stream, now: number, time: number): void;
  earliest(stream: Stream): number;
  sendInherited(stream: Stream): void;
  setInherited(stream: Stream, index: number, time: number): void;
  _tryGet: (glider: number, cursor: number, request: number) => number;
  _tryGetMax: (glider: number, cursor: number) => number;
  _tryRead: (glider: number, cursor: number) => number;
  _commitAndGet: (glider: number, cursor: number, request: number) => number;
  _commitAndRead: (glider: number, cursor: number) => void;
  _slideSorted: (glider: number, value: number) => number;
  _readWindow: (stream: number, slot: number, first: number, count: number) => void;
  _pushOne: (stream: number, slot: number, value: number, time: number, y: number, gaps: number) => number;
}

export interface Host {
  onFailure(failure: number): void;
  onBytes(address: number, count: number): void;
  /** Set at the start, and whenever memory grows. */
  HEAPF64: Float64Array;
}

export default function createModule(host: Host): Module;
