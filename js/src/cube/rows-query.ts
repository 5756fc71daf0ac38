// A cube's questions, as queries.
import { type Order, orderList, plainQuestion, type Question } from '../bridge/messages.js';
import { loadProgram } from '../bridge/program.js';
import { hasFields } from '../formula/path.js';
import { type Asking, askingRange, askingSeries } from '../history/moment.js';
import { invalid, RANGE_OPTIONS, rangeOf } from '../history/range.js';
import { seriesPlanOf } from '../history/series-options.js';
import { checkOptions, type Options, parseInteger } from '../input/options.js';
import { show } from '../errors.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import { checkWindowStats } from '../options/config.js';
import { refuseOfOneKey } from '../query/chosen.js';
import { mapRows, queryOf, type Query } from '../query/query.js';
import { type Grouping, groupingOf, SlotFilter, together } from '../query/selection.js';
import { Trait } from '../stats/catalog.js';
import { parseLast } from '../window/questions.js';
import type { Absence } from './absence.js';
import type { DimensionText } from './dimension-text.js';
import { type Row, type RowShape, shapeOf } from './row-shape.js';
import type { CubeStream } from './schema.js';

const OF_TOTAL = ['where', 'measures', 'last'];
const OF_ROWS = ['by', 'having', 'orderBy', 'limit'];
const OF_RANGE = [...RANGE_OPTIONS.filter((name) => name !== 'last'), 'shift'];
const OF_SPANS = ['every', 'over', 'origin', 'fill'];

function optionsOf({ config }: CubeStream, input: unknown = {}, isTotal: boolean): Options {
  const names = isTotal ? [...OF_TOTAL, ...OF_RANGE] : [...OF_TOTAL, ...OF_ROWS, ...OF_RANGE, ...OF_SPANS];
  const options = checkOptions(input, names, isTotal ? 'total' : 'rows');
  const misplaced = !config.isHistory && [...OF_RANGE, ...OF_SPANS].find((name) => options[name] !== undefined);
  if (misplaced)
    throw invalid(`${misplaced} is for a history, and this cube is a window. Use last, or make it with tiers.`);
  return options;
}

/** A cube's grouping, and the dimensions that it reads. */
export function cubeGrouping(stream: CubeStream, { by, where }: Options): Grouping & { reads: number[] } {
  const keys = stream.keys as DimensionKeys;
  const condition = typeof where === 'string' ? stream.schema.questions.where(where) : undefined;
  const textOf = (dimension: number, slot: number): DimensionText =>
    keys.dimensions[dimension].valueOf(slot) as DimensionText;
  const options = {
    by,
    where: condition ? new SlotFilter((slots) => condition.select(loadProgram, slots, textOf)) : where,
  };
  const isTotal = Array.isArray(by) ? by.length === 0 : by === undefined && keys.names.length === 0;
  const grouping = (isTotal ? together : groupingOf)(stream, options);
  const grouped = grouping.by ?? keys.names;
  const wanted = (name: string): unknown => (hasFields(where) && Object.hasOwn(where, name) ? where[name] : undefined);
  const isPinned = (name: string): boolean => wanted(name) !== undefined && [wanted(name)].flat().length <= 1;
  const isRead = (name: string, i: number): boolean =>
    grouped.includes(name) || wanted(name) !== undefined || condition?.dimensions.includes(i) === true;
  return Object.assign(grouping, {
    hasOneKeyEach: keys.names.every((name) => grouped.includes(name) || isPinned(name)),
    reads: keys.names.flatMap((name, i) => (isRead(name, i) ? [i] : [])),
  });
}

/** Checks that the groups can have these measures, and gives the question for them over all that is kept. */
export function measuresQuestion({ config }: CubeStream, shape: RowShape, { hasOneKeyEach }: Grouping): Question {
  const { code, condition } = shape.plan;
  if (!config.isHistory) checkWindowStats({ ...config.options, stats: shape.stats });
  if (!hasOneKeyEach) refuseOfOneKey(config, shape.stats);
  const question = plainQuestion(shape.wanted);
  question.program = code;
  if (condition >= 0) question.condition = shape.resultOf(condition);
  return question;
}

function orderOf(shape: RowShape, names: readonly string[], by: readonly string[], rankedBy: string[]): Order[] {
  return shape.plan.order.map(({ by: kind, index, descending: falls }): Order => {
    if (kind === 'time') return { by: 'time', index, falls };
    if (kind === 'output') return { by: 'result', index: shape.resultOf(index), falls };
    if (!by.includes(names[index]))
      throw invalid(`orderBy has the dimension ${show(names[index])}, which is not in by.`);
    return { by: 'rank', index: rankedBy.push(names[index]) - 1, falls };
  });
}

function checkFillsFromLast({ schema }: CubeStream, { stats, plan }: RowShape): void {
  const lasts = schema.definition.statistics.filter(({ name }) => name === 'last');
  const fills = plan.statistics.some(
    ({ x }, i) => stats[i].traits & Trait().fillsFromLast && lasts.some((it) => it.x === x),
  );
  if (!fills)
    throw invalid(
      "fill: 'previous' needs last(x) among the cube's measures, for an x whose first, last, min, max or mean is asked for.",
    );
}

function asking(stream: CubeStream, shape: RowShape, question: Question, options: Options): Asking {
  const { config } = stream;
  if (!config.isHistory) {
    if (shape.plan.order.some(({ by }) => by === 'time')) throw invalid("Only a history's rows have from and to.");
    question.last = parseLast(options.last, stream);
    return { questionAt: (now) => Object.assign(question, { now }), checkExact() {} };
  }
  if (OF_SPANS.every((name) => options[name] === undefined))
    return askingRange(stream, question, rangeOf(options, config));
  const plan = seriesPlanOf({ ...options, limit: undefined }, config);
  if (!plan.grid) throw invalid("fill needs every, like '1m'.");
  if (plan.fill === 'previous') checkFillsFromLast(stream, shape);
  question.skipsEmpty = !plan.fill;
  return askingSeries(stream, question, plan);
}

/** A total has its one row even if there are no events. */
export function rowsQuery(stream: CubeStream, absence: Absence, input: unknown, isTotal: boolean): Query<Row[]> {
  const { schema, config, items } = stream;
  stream.checkAlive();
  const options = optionsOf(stream, input, isTotal);
  const shape = shapeOf(schema.questions.plan(options));
  const grouping = cubeGrouping(stream, isTotal ? { ...options, by: [] } : options);
  const { names } = stream.keys as DimensionKeys;
  const { limit = Infinity } = options;
  const rankedBy: string[] = [];
  const question = measuresQuestion(stream, shape, grouping);
  question.order = orderList(orderOf(shape, names, grouping.by ?? names, rankedBy));
  question.limit = limit === Infinity ? limit : parseInteger(limit, 'limit', 0, Number.MAX_SAFE_INTEGER);
  question.skipsEmpty = !isTotal;
  question.skipsEmptyGroups = !grouping.isTotal;
  const { questionAt, checkExact } = asking(stream, shape, question, options);
  absence.checkSpelling(shape.plan.paths, grouping.reads);
  const itemText = schema.itemText(items);
  return queryOf(grouping, {
    rankedBy,
    format: shape,
    questionAt,
    answer(rows, groups, isExact) {
      checkExact(rows, isExact);
      return mapRows(rows, () => {
        const row = shape.addMeasures(groups.keyOf(rows.group) as Row, rows, itemText);
        if (!config.isHistory) return row;
        row.from = rows.from;
        row.to = rows.to;
        row.exact = rows.exact;
        return row;
      });
    },
  });
}
