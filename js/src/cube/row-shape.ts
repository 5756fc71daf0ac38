import { wantedList } from '../bridge/messages.js';
import type { RowFormat, Rows } from '../bridge/rows.js';
import { parseStat, type Requested } from '../stats/catalog.js';
import { mostFrequent } from '../stats/most-frequent.js';
import { compareTexts } from './dimension-text.js';
import type { Plan } from './question.js';
import { LISTS } from './statistics.js';

export type Row = Record<string, unknown>;

/** A plan as the engine is asked it, and its answers as a cube's rows. */
export class RowShape implements RowFormat {
  readonly stats: Requested[];
  readonly wanted: Float64Array;
  readonly results: number;
  readonly lists: number;
  /** For each statistic, its place among the lists, or -1. */
  private readonly listOf: readonly number[];

  constructor(readonly plan: Plan) {
    const { statistics, outputs } = plan;
    const lists = statistics.filter(({ name }) => LISTS.includes(name));
    this.stats = statistics.map(({ name, owner }) => ({ ...parseStat(name), owner }));
    const wanted = statistics.map(({ x, y, buckets, k, rise }, i) => {
      const { id, quantile } = this.stats[i];
      return { id, parameter: k || quantile, x, y, counter: rise, buckets };
    });
    this.wanted = Float64Array.from(wantedList(wanted));
    this.results = statistics.length + outputs;
    this.lists = lists.length;
    this.listOf = statistics.map((statistic) => lists.indexOf(statistic));
  }

  /** Where an output of the plan is among a row's results. */
  resultOf(output: number): number {
    return this.stats.length + output;
  }

  /** Adds the measures of the row in hand. */
  addMeasures(row: Row, rows: Rows, itemText: (code: number) => string): Row {
    for (const { name, output, list } of this.plan.measures) {
      if (list < 0) {
        const value = rows.result(this.resultOf(output));
        row[name] = value === value ? value : null;
        continue;
      }
      const [{ k }, numbers] = [this.plan.statistics[list], rows.list(this.listOf[list])];
      row[name] = k > 0 ? mostFrequent(numbers, k, itemText, compareTexts) : Array.from(numbers);
    }
    return row;
  }
}

const shapes = new WeakMap<Plan, RowShape>();

export function shapeOf(plan: Plan): RowShape {
  if (!shapes.has(plan)) shapes.set(plan, new RowShape(plan));
  return shapes.get(plan) as RowShape;
}
