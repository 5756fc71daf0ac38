// @generated from cpp/ by `npm run build`. Do not edit.
// TypeScript bindings for emscripten-generated code.  Automatically generated at compile time.
declare namespace RuntimeExports {
    let HEAPF64: any;
}
interface WasmModule {
  _readResults(_0: number, _1: number, _2: number, _3: number, _4: number): void;
  _readLast(_0: number, _1: number, _2: number, _3: number, _4: number): void;
  _drainInbox(_0: number, _1: number, _2: number): void;
  _hasNews(_0: number): number;
  _takeForgotten(_0: number): number;
  _grantEvents(_0: number, _1: number, _2: number): number;
  _roomFor(_0: number, _1: number, _2: number, _3: number): number;
  _proveRoom(_0: number, _1: number, _2: number): void;
  _takeExchange(_0: number, _1: number): void;
  _horizonOf(_0: number): number;
  _closeStep(_0: number, _1: number): number;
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
export interface BlockRunner extends ClassHandle {
  capacity(): number;
  values(): number;
  results(): number;
  spare(): number;
  start(_0: number, _1: boolean): void;
  run(_0: number): void;
}

export interface Roller extends ClassHandle {
  start(): void;
  rowsAtOnce(): number;
  input(_0: number): number;
  roll(_0: number): void;
  results(_0: number): number;
}

export interface Settings extends ClassHandle {
  keyed: boolean;
  skipsNaN: boolean;
  daba: boolean;
  ratesOverElapsed: boolean;
  reportsSteps: boolean;
  adjust: boolean;
  counter: boolean;
  centered: boolean;
  closedLeft: boolean;
  closedRight: boolean;
  interpolation: number;
  precision: number;
  size: number;
  eventLimit: number;
  ddof: number;
  accuracy: number;
  duration: number;
  ticks: number;
  step: number;
  grace: number;
  gap: number;
  partition: number;
  retain: number;
  drawers: number;
  origin: number;
  alpha: number;
  halfLife: number;
  staleAfter: number;
  minCount: number;
  want(_0: number, _1: number): void;
  addBucket(_0: number): void;
}

export interface Buffer extends ClassHandle {
  address(): number;
}

export interface Stream extends ClassHandle {
  listsDrops: boolean;
  tiesGoByArrival: boolean;
  sendDrops(): void;
  sendHeldValues(): void;
  sendSlots(): void;
  sendState(): void;
  merge(_0: Stream, _1: Buffer, _2: Buffer): void;
  clear(_0: boolean): void;
  replaceLast(_0: number): boolean;
  remove(_0: number): void;
  address(): number;
  pop(_0: number): number;
  load(_0: Buffer, _1: number): void;
  now(): number;
  late(): number;
  emptyAfter(_0: number, _1: boolean): number;
  sendEmptyBy(_0: number): void;
  stateSize(): number;
  roomToMerge(_0: Stream, _1: Buffer): number;
}

interface EmbindModule {
  BlockRunner: {};
  Roller: {};
  Settings: {};
  blankSettings(): Settings;
  Buffer: {};
  Stream: {};
  makeStream(_0: Settings): Stream;
  sendInherited(_0: Stream): void;
  resizeTransitions(_0: Stream, _1: number): number;
  makeBlockRunner(_0: Settings, _1: number, _2: number): BlockRunner;
  makeRoller(_0: Settings, _1: number, _2: number, _3: boolean): Roller;
  batchSize(): number;
  exchangeAddress(_0: number): number;
  usedBytes(): number;
  statisticCount(): number;
  statisticName(_0: number): number;
  statisticTraits(_0: number): number;
  makeBuffer(_0: number): Buffer;
  addTier(_0: Settings, _1: number, _2: number, _3: number): void;
  sendQueries(_0: Stream, _1: number, _2: number, _3: number, _4: number, _5: number): void;
  sendSeries(_0: Stream, _1: number, _2: number, _3: number): boolean;
  sendLayout(_0: Stream, _1: number, _2: number): boolean;
  findPeriod(_0: Stream, _1: number, _2: number, _3: number, _4: number): void;
  findDrawer(_0: Stream, _1: number, _2: number): void;
  earliest(_0: Stream): number;
  setInherited(_0: Stream, _1: number, _2: number): void;
  sendExtracts(_0: Stream, _1: number, _2: number, _3: number, _4: number, _5: boolean): void;
  lowerEarliest(_0: Stream, _1: number): number;
  sendAnswers(_0: Stream, _1: number, _2: number, _3: number, _4: number, _5: number): void;
  sendSummaries(_0: Stream, _1: number, _2: number, _3: number, _4: number): void;
  sendAnswersFrom(_0: Stream, _1: Buffer, _2: number, _3: number, _4: number, _5: number): void;
}

export type MainModule = WasmModule & typeof RuntimeExports & EmbindModule;
export default function MainModuleFactory (options?: unknown): MainModule;
