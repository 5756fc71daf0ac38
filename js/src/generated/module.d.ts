// @generated from cpp/ by `npm run build`. Do not edit.
// TypeScript bindings for emscripten-generated code.  Automatically generated at compile time.
declare namespace RuntimeExports {
    let HEAPF64: any;
}
interface WasmModule {
  _tryReadResults(_0: number, _1: number, _2: number, _3: number, _4: number): number;
  _readResults(_0: number, _1: number, _2: number, _3: number, _4: number, _5: number): void;
  _drainInbox(_0: number, _1: number, _2: number): number;
  _takeExchange(_0: number, _1: number): number;
  _grantEvents(_0: number, _1: number, _2: number): number;
  _roomFor(_0: number, _1: number, _2: number, _3: number): number;
  _horizonOf(_0: number): number;
  _runProgram(_0: number): void;
  _refusedInput(_0: number): number;
}

export interface ClassHandle {
  isAliasOf(other: ClassHandle): boolean;
  delete(): void;
  deleteLater(): this;
  isDeleted(): boolean;
  // @ts-ignore - If targeting lower than ESNext, this symbol might not exist.
  [Symbol.dispose](): void;
  clone(): this;
}
export interface StatusValue<T extends number> {
  value: T;
}
export type Status = StatusValue<0>|StatusValue<1>|StatusValue<2>|StatusValue<3>|StatusValue<4>|StatusValue<5>;

export interface FailureValue<T extends number> {
  value: T;
}
export type Failure = FailureValue<0>|FailureValue<1>|FailureValue<2>|FailureValue<3>|FailureValue<4>|FailureValue<5>;

export interface NewsValue<T extends number> {
  value: T;
}
export type News = NewsValue<0>|NewsValue<1>|NewsValue<2>;

export interface RowColumnValue<T extends number> {
  value: T;
}
export type RowColumn = RowColumnValue<0>|RowColumnValue<1>|RowColumnValue<2>|RowColumnValue<3>|RowColumnValue<4>|RowColumnValue<5>|RowColumnValue<6>;

export interface SpansValue<T extends number> {
  value: T;
}
export type Spans = SpansValue<0>|SpansValue<1>|SpansValue<2>|SpansValue<3>;

export interface OrderByValue<T extends number> {
  value: T;
}
export type OrderBy = OrderByValue<0>|OrderByValue<1>|OrderByValue<2>;

export interface TraitValue<T extends number> {
  value: T;
}
export type Trait = TraitValue<1>|TraitValue<2>|TraitValue<4>|TraitValue<8>|TraitValue<16>|TraitValue<32>|TraitValue<64>|TraitValue<128>|TraitValue<256>|TraitValue<512>|TraitValue<2048>|TraitValue<4096>|TraitValue<8192>;

export interface BlockRunner extends ClassHandle {
  capacity(): number;
  values(): number;
  results(): number;
  spare(): number;
  start(count: number, isStart: boolean): void;
  run(request: number): void;
}

export interface Roller extends ClassHandle {
  values(): number;
  times(): number;
  ys(): number;
  lows(): number;
  groupEnds(): number;
  start(): number;
  resultRows(): number;
  rowsAtOnce(): number;
  roll(rows: number): void;
  results(request: number): number;
}

export interface Program extends ClassHandle {
  address(): number;
}

export interface Stream extends ClassHandle {
  setTransitions(pairs: ArrayLike<number> | undefined): void;
  rewind(): void;
  sendState(): void;
  sendSlots(): void;
  sendItems(): void;
  sendInherited(): void;
  takesTimes(): boolean;
  setPaused(isPaused: boolean): void;
  setTiesGoByArrival(isSo: boolean): void;
  remove(slot: number): void;
  address(): number;
  eventsAtOnce(): number;
  pop(count: number): number;
  clear(cursor: number): void;
  load(state: ArrayLike<number> | undefined, version: number, seriesCount: number): void;
  sendAnswer(question: Question, slots: ArrayLike<number> | undefined): boolean;
  sendPieces(question: Question, slots: ArrayLike<number> | undefined, areWhole: boolean): void;
  sendAnswerOfPieces(question: Question, pieces: ArrayLike<number> | undefined): boolean;
  sendRange(question: Question): void;
  neverLateWithin(): number;
  now(): number;
  late(): number;
  setLate(late: number): void;
  lateReadings(): number;
  earliest(): number;
  lowerEarliest(time: number): number;
  setInherited(index: number, time: number): void;
  leavesAt(time: number): number;
  ampleRoomFor(events: number, ordered: boolean): number;
  prove(bytes: number, slots: number): void;
  advance(time: number): boolean;
  replaceLast(slot: number, value: number, isMissing: boolean): boolean;
  merge(other: Stream, slots: ArrayLike<number> | undefined, codes: ArrayLike<number> | undefined, now: number, trial: boolean): void;
  stateSize(): number;
  sendForgottenBy(time: number): void;
  sendExtents(slots: ArrayLike<number> | undefined, time: number): void;
  sendLongestIdle(time: number, most: number): void;
  sendDrawer(now: number, time: number): void;
}

export type Settings = {
  fields: number,
  columns: number,
  ddof: number,
  accuracy: number,
  interpolation: number,
  precision: number,
  size: number,
  eventLimit: number,
  duration: number,
  step: number,
  grace: number,
  gap: number,
  alpha: number,
  halfLife: number,
  seed: number,
  staleAfter: number,
  ticks: number,
  partition: number,
  retain: number,
  drawers: number,
  origin: number,
  weekStart: number,
  minCount: number,
  centered: boolean,
  closedLeft: boolean,
  closedRight: boolean,
  keyed: boolean,
  clockByKey: boolean,
  skipsNaN: boolean,
  daba: boolean,
  adjust: boolean,
  ratesOverElapsed: boolean,
  keepsLateReadings: boolean,
  reportsSteps: boolean,
  reportsDrops: boolean,
  wanted: ArrayLike<number> | undefined,
  readingProgram: ArrayLike<number> | undefined,
  columnProgram: ArrayLike<number> | undefined,
  stepProgram: ArrayLike<number> | undefined,
  counters: readonly { reading: number; low: number; dip: number; wrap: number; signed: boolean }[],
  tiers: readonly { milliseconds: number; months: number; keep: number }[]
};

export type Question = {
  hiddenGroups: number,
  condition: number,
  limit: number,
  skipsEmpty: boolean,
  now: number,
  last: number,
  endsBeforeNow: boolean,
  from: number,
  to: number,
  period: number,
  periodMonths: number,
  periodOrigin: number,
  ago: number,
  shift: number,
  shiftMonths: number,
  withBounds: boolean,
  spans: number,
  points: number,
  byAge: boolean,
  every: number,
  everyMonths: number,
  origin: number,
  over: number,
  byCalendar: boolean,
  latest: number,
  skipsEmptyGroups: boolean,
  fillsPrevious: boolean,
  wanted: ArrayLike<number> | undefined,
  program: ArrayLike<number> | undefined,
  order: ArrayLike<number> | undefined,
  ranks: ArrayLike<number> | undefined,
  ends: ArrayLike<number> | undefined
};

interface EmbindModule {
  Status: {cursor: StatusValue<0>, stride: StatusValue<1>, timeOffset: StatusValue<2>, slots: StatusValue<3>, slotCount: StatusValue<4>, taken: StatusValue<5>};
  Failure: {outOfMemory: FailureValue<0>, tooManyEvents: FailureValue<1>, tooManyColumns: FailureValue<2>, tooManyRows: FailureValue<3>, badSnapshot: FailureValue<4>, interleavedHolds: FailureValue<5>};
  News: {step: NewsValue<0>, drop: NewsValue<1>, forgotten: NewsValue<2>};
  RowColumn: {group: RowColumnValue<0>, from: RowColumnValue<1>, to: RowColumnValue<2>, exact: RowColumnValue<3>, events: RowColumnValue<4>, level: RowColumnValue<5>, results: RowColumnValue<6>};
  Spans: {whole: SpansValue<0>, points: SpansValue<1>, grid: SpansValue<2>, drawers: SpansValue<3>};
  OrderBy: {result: OrderByValue<0>, rank: OrderByValue<1>, time: OrderByValue<2>};
  Trait: {merges: TraitValue<1>, takesItems: TraitValue<2>, takesPairs: TraitValue<4>, takesTimes: TraitValue<8>, needsDuration: TraitValue<16>, isPercentile: TraitValue<32>, isList: TraitValue<64>, tellsItemsApart: TraitValue<128>, holdsLastValue: TraitValue<256>, hasKernel: TraitValue<512>, hasBuckets: TraitValue<2048>, ofOneSeries: TraitValue<4096>, fillsFromLast: TraitValue<8192>};
  BlockRunner: {};
  Roller: {};
  Program: {};
  makeProgram(code: ArrayLike<number> | undefined): Program | null;
  Stream: {};
  exchangeCells(): number;
  exchangeSlots(): number;
  exchangeResults(): number;
  exchangeStatus(): number;
  missingValueWords(): number;
  usedBytes(): number;
  statisticCount(): number;
  statisticTraits(index: number): number;
  makeBlockRunner(settings: Settings, arrayLength: number, spareLength: number): BlockRunner | null;
  makeRoller(settings: Settings, rowCount: number, groupCount: number, hasTimes: boolean): Roller | null;
  makeStream(settings: Settings): Stream | null;
  statisticName(index: number): string;
}

export type MainModule = WasmModule & typeof RuntimeExports & EmbindModule;
export default function MainModuleFactory (options?: unknown): MainModule;
