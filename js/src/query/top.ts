import { orderList, plainQuestion, type Question } from '../bridge/messages.js';
import type { RowFormat, Rows } from '../bridge/rows.js';
import { rangeError } from '../errors.js';
import { Graph } from '../formula/graph.js';
import type { AnyKey, Key } from '../input/key.js';
import { parseInteger } from '../input/options.js';
import { parseStats, Trait } from '../stats/catalog.js';
import { ResultShape } from '../stats/results.js';
import type { ValueStream } from '../stream/value-input.js';
import { shapeFor } from './chosen.js';
import { type Groups, mapRows } from './query.js';

export interface Ranked<K = Key> {
  key: K;
  value: number;
  /** Only in a history, and only if the range was widened for this key. */
  exact?: false;
}

/** These are NaN only if there are no values, or one of them is. */
const SPOILT_BY_NAN = ['sum', 'mean', 'min', 'max'];

/** From the statistic and the count, to whether it is NaN and whether it is ranked. */
function programFor(ranksNaN: boolean): Float64Array {
  const graph = new Graph();
  const [value, count] = ['value', 'count'].map((name) => graph.input(name));
  const isNaN = graph.apply('isMissing', value);
  const isRanked = graph.apply('?', isNaN, ranksNaN ? count : graph.constant(0), graph.constant(1));
  return graph.code([value, count], [isNaN, isRanked]);
}

const programs: Float64Array[] = [];

/** The `n` groups with the largest values of a statistic, which must be among those that are kept or chosen. */
export class Ranking {
  /** Of the statistic alone. */
  readonly shape: ResultShape;
  readonly format: RowFormat & Pick<ResultShape, 'stats'>;
  private readonly limit: number;

  constructor(
    private readonly stream: ValueStream,
    stat: unknown,
    n: unknown,
    stats: unknown,
  ) {
    const chosen = shapeFor(stream, stats);
    const ranked = chosen.stats[chosen.indexOf(stat)];
    if (ranked.traits & Trait().isList) {
      throw rangeError('WINDROW_INVALID_ARGUMENT', `top ranks by a number; ${ranked.name} is a list.`);
    }
    this.shape = new ResultShape([ranked], stream.config.options);
    this.format = { results: 4, lists: 0, stats: this.shape.stats };
    this.limit = n === Infinity ? n : parseInteger(n, 'n', 0, Number.MAX_SAFE_INTEGER);
  }

  /** A key is ranked even if it has no events, and a group of `by` is not. */
  question(isOfKeys: boolean): Question {
    const { stats, names } = this.shape;
    const ranksNaN = SPOILT_BY_NAN.includes(names[0]);
    const question = plainQuestion(
      new ResultShape([...stats, ...parseStats(['count'])], this.stream.config.options).wanted,
    );
    question.program = programs[+ranksNaN] ??= programFor(ranksNaN);
    question.order = orderList([2, 0].map((index) => ({ by: 'result', index, falls: true })));
    question.condition = 3;
    question.limit = this.limit;
    question.skipsEmpty = !isOfKeys;
    return question;
  }

  answer(rows: Rows, groups: Groups): Ranked<AnyKey>[] {
    return mapRows(rows, () => ({
      key: groups.keyOf(rows.group),
      value: rows.result(0),
      ...(!rows.exact && { exact: false }),
    }));
  }
}
