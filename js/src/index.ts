export { Cube } from './cube/cube.js';
export { CustomWindow } from './custom/custom-window.js';
export { memoryUsage } from './bridge/module.js';
export { KeyedHistory } from './history/keyed-history.js';
export { KeyedWindow } from './window/keyed-window.js';
export { rolling } from './rolling/rolling.js';
export { SlidingWindow } from './window/sliding-window.js';
export { restore } from './restore.js';
export { TiltedHistory } from './history/tilted-history.js';

export type { Aggregation, CustomWindowOptions } from './custom/custom-window.js';
export type { MemoryUsage } from './bridge/module.js';
export type {
  AlertChange,
  AlertOptions,
  AlertStatus,
  CubeDrop,
  CubeKey,
  CubeOptions,
  CubeQuestion,
  CubeRow,
  CubeStep,
  CubeWhere,
  Measures,
} from './cube/types.js';
export type { ErrorCode, WindrowError } from './errors.js';
export type { Answer, Drawer, HistoryGroup, Series } from './history/answers.js';
export type { HistoryRange } from './history/range.js';
export type { SeriesOptions } from './history/series-options.js';
export type { ArrowTable, ArrowVector } from './input/arrow.js';
export type { ColumnOf } from './input/columns.js';
export type { Duration } from './input/duration.js';
export type { Key, KeyOf } from './input/key.js';
export type { RowFields, Rows } from './input/rows.js';
export type { Time, TimeUnit } from './input/time.js';
export type { Value } from './input/value.js';
export type {
  ClockOption,
  Drop,
  HistoryOptions,
  KeyedDrop,
  KeyedHistoryOptions,
  KeyedStep,
  KeyedWindowOptions,
  Step,
  WindowOptions,
} from './options/types.js';
export type { RollingOptions } from './rolling/rolling.js';
export type { RestoreOptions } from './restore.js';
export type { Frequent, MergeableStat, NumericStat, Results, Stat } from './stats/types.js';
export type { Dropped } from './stream/aggregator.js';
export type { Where } from './query/selection.js';
export type { Ranked } from './query/top.js';
export type { WindowGroup } from './window/keyed-window.js';
export type { ReadOptions } from './window/questions.js';
