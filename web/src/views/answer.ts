import type { Answer, Filter, Range } from '../protocol';
import { whereOf } from './cubes';
import type { Past } from './past';

/** Stands for a dimension's value that an earlier release did not keep. Such an event may pass any filter. */
export const UNKNOWN = '(unknown)';

/** The figures for what covers a range, and sure bounds for the range itself. */
export function answerOf({ cube, notes }: Past, filter: Filter, asked: Range): Answer {
  const blurAt = (time: number): Range =>
    notes.blurs.find(({ from, to }) => from < time && time < to) ?? { from: time, to: time };
  const where = whereOf(filter);
  const around = { from: blurAt(asked.from).from, to: asked.to };
  const { from, to, exact, ...stats } = cube.total({ ...around, where });
  const mayBeUnknown = notes.isMigrated && filter.some((value) => value !== null);
  const outer = mayBeUnknown ? cube.total({ ...around, where: whereOf(filter, UNKNOWN) }) : stats;

  // The events that are surely in the range are those of the cells, and of the blurs, that lie wholly inside it.
  const sure = { from: asked.from, to: blurAt(asked.to).from };
  if (!exact || sure.from !== around.from || sure.to !== around.to) {
    const [first, last] = [sure.from, sure.to].map((time) => cube.total({ from: time, to: time + 1, measures: [] }));
    if (first.from < sure.from) sure.from = first.to;
    if (sure.to <= cube.now) sure.to = Math.min(sure.to, last.from);
  }
  const isWhole = sure.from === around.from && sure.to === around.to;
  const inner = isWhole ? stats : sure.from < sure.to ? cube.total({ ...sure, where }) : undefined;

  const [least, most] = [inner?.count ?? 0, outer.count ?? 0];
  const [low, high, sum] = [outer.min ?? Infinity, outer.max ?? -Infinity, inner?.sum ?? 0];
  const sums =
    least === most || low >= 0 || high <= 0
      ? [sum, outer.sum ?? 0]
      : [sum + (most - least) * low, sum + (most - least) * high];
  return {
    from: blurAt(from).to,
    to: blurAt(to).to,
    exact: least === most,
    stats,
    bounds: {
      count: [least, most],
      sum: [Math.min(...sums), Math.max(...sums)],
      min: [low, inner?.min ?? Infinity],
      max: [inner?.max ?? -Infinity, high],
    },
  };
}
