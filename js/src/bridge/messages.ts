import type { Question, Settings } from '../generated/module.js';
import { enums } from './module.js';

export type { Question, Settings };

/** A statistic of some columns: `Wanted` in cpp/engine/schema/settings.hpp. */
export interface Wanted {
  /** Its place in the catalog. */
  id: number;
  /** Which quantile, or how long a list. */
  parameter: number;
  /** Each of these three is an index, or -1. */
  x: number;
  y: number;
  counter: number;
  buckets: readonly number[];
}

export function wantedList(wanted: readonly Wanted[]): number[] {
  return wanted.flatMap(({ id, parameter, x, y, counter, buckets }) => [
    ...[id, parameter, x, y, counter, buckets.length],
    ...buckets,
  ]);
}

export interface Order {
  by: keyof typeof enums.OrderBy;
  index: number;
  falls: boolean;
}

export function orderList(order: readonly Order[]): number[] | undefined {
  return order.length > 0 ? order.flatMap(({ by, index, falls }) => [enums.OrderBy[by], index, +falls]) : undefined;
}

/** A question about all that is kept, with a row for each group. cpp/engine/query/question.hpp describes the fields. */
export function plainQuestion(wanted: ArrayLike<number>): Question {
  // prettier-ignore
  return {
    wanted, program: undefined, order: undefined, ranks: undefined, ends: undefined,
    hiddenGroups: 0, condition: -1, limit: Infinity, skipsEmpty: false,
    now: -Infinity, last: 0, endsBeforeNow: false,
    from: NaN, to: Infinity, period: 0, periodMonths: 0, periodOrigin: 0, ago: 0, shift: 0, shiftMonths: 0,
    withBounds: false, spans: enums.Spans.whole, points: 0, byAge: false, every: 0, everyMonths: 0, origin: 0, over: 1,
    byCalendar: false, latest: Infinity, skipsEmptyGroups: false, fillsPrevious: false,
  };
}
