import { rangeError, show, typeError } from '../errors.js';
import { Compiler, FUNCTION_NAMES } from '../formula/compile.js';
import { compileCondition, type Field, FieldScope, Paths, type RowFormula } from '../formula/fields.js';
import type { Node } from '../formula/graph.js';
import { Formula } from '../formula/parse.js';
import { hasFields, parsePath, type Path } from '../formula/path.js';
import { Missing } from '../formula/values.js';
import { DATE_ORDERS, type DateOrder } from '../input/date-text.js';
import { type Options, parseChoice } from '../input/options.js';
import { LIMITS } from '../limits.js';
import { ColumnScope } from './columns.js';
import { checkName, type Formulas, MeasureScope, parseMeasures } from './measures.js';
import { OF_ROWS, type Statistic, type StatisticCall } from './statistics.js';

/** The options that say what a cube reads and works out. The others say how long it keeps it. */
export const DEFINITION_OPTIONS = ['measures', 'dimensions', 'time', 'filter', 'missing', 'dateOrder'];

/** The share of a counter's highest reading by which it may fall without having restarted. */
const DIP = 0.1;

export interface Counter {
  /** Outputs of `readings`. `low` is what the reading's double lacks of a whole number beyond 2^53, or -1. */
  reading: number;
  low: number;
  dip: number;
  /** 0 if it does not wrap. */
  wrap: number;
  signed: boolean;
  owner: string;
}

export interface Dimension {
  name: string;
  /** Without one, it is the next output of `computed`. */
  path?: Path;
  /** All that it is worked out from. */
  paths: readonly Path[];
}

/** What a cube's options come to. Measures in another order give the same fields, columns and statistics. */
export interface Definition extends Stored {
  /** Plain data that gives this definition again. */
  options: Options;
  /** The same for definitions whose cubes may merge. */
  signature: string;
  measures: readonly string[];
  formulas: Formulas;
  dimensions: readonly Dimension[];
  computed?: RowFormula;
  time?: Path;
  dateOrder?: DateOrder;
  filter?: RowFormula;
  missing: readonly string[];
  /** All that is read, once each. */
  paths: readonly Path[];
  /** The quoted texts that an item or a dimension may be, by their codes. */
  texts: ReadonlyMap<number, string>;
}

/** What the engine is told. */
interface Stored {
  /** The row that it is given for each record. */
  fields: readonly Field[];
  /** A program from the fields to the counters' readings. */
  readings: Float64Array;
  counters: readonly Counter[];
  /** A program from the fields, then the counters' rises, to the columns that it stores. */
  columns: Float64Array;
  columnCount: number;
  statistics: readonly Statistic[];
  /** For questions: the scope that the columns were compiled in, their nodes, and what each is worked out from. */
  scope: ColumnScope;
  columnNodes: readonly Node[];
  columnPaths: readonly (readonly Path[])[];
}

const invalid = (message: string): Error => typeError('WINDROW_INVALID_OPTION', message);

function parseMissing(input: unknown = []): string[] {
  if (Array.isArray(input) && input.every((text) => typeof text === 'string')) return [...new Set(input)].sort();
  throw invalid(`missing must be a list of texts, such as ['-', 'unavailable']; got ${show(input)}.`);
}

function parseDimensions(input: unknown, scope: FieldScope): Pick<Definition, 'dimensions' | 'computed'> {
  if (!hasFields(input)) {
    throw invalid(`dimensions must be a list of fields, or an object with a formula for each; got ${show(input)}.`);
  }
  const isList = Array.isArray(input);
  const names = isList ? Array.from(input, (path) => parsePath(path, 'Each of dimensions').text) : Object.keys(input);
  if (names.length > LIMITS.dimensions) {
    throw rangeError('WINDROW_LIMIT', `There are at most ${LIMITS.dimensions} dimensions; got ${names.length}.`);
  }
  const outputs: Node[] = [];
  const dimensions = names.map((name, i): Dimension => {
    checkName(name, 'dimension', names.slice(0, i));
    if (isList && FUNCTION_NAMES.some((it) => name.startsWith(`${it}(`))) {
      throw invalid(`A list of dimensions has fields. Give a formula a name, as in { name: ${show(name)} }.`);
    }
    const formula = isList ? undefined : new Formula(input[name], `The dimension ${show(name)}`);
    if (!formula || formula.root.kind === 'name') {
      const path = scope.paths.add(formula?.root.kind === 'name' ? formula.root.path : parsePath(name, 'dimensions'));
      return { name, path, paths: [path] };
    }
    const node = new Compiler(formula, scope).value(formula.root, 'item');
    outputs.push(node);
    return { name, paths: [...scope.fieldsOf([node]).values()].map(({ path }) => path) };
  });
  return { dimensions, computed: outputs.length > 0 ? scope.rowFormula(outputs) : undefined };
}

/** Checks the measures, and lists their statistics. Those that count come last, to share the others' columns. */
function statisticsIn(formulas: Formulas, dimensions: readonly string[]): [StatisticCall, Formula][] {
  const calls: [StatisticCall, Formula][] = [];
  const scope: MeasureScope = new MeasureScope(formulas, dimensions, (statistic, _, formula) =>
    scope.graph.input(String(calls.push([statistic, formula]))),
  );
  for (const name of [...formulas.keys()].sort()) scope.measure(name);
  return calls.sort(([a], [b]) => Number(OF_ROWS.includes(a.name)) - Number(OF_ROWS.includes(b.name)));
}

function storedFor(calls: readonly [StatisticCall, Formula][], scope: ColumnScope): Stored {
  const columns = new Set<Node>();
  const numbers = new Map<Node, number>([[-1, -1]]);
  const statistics = new Map<string, Statistic>();
  for (const [call, formula] of calls) {
    const nodes = scope.argumentsOf(call, formula, columns);
    for (const node of nodes) if (!numbers.has(node)) numbers.set(node, numbers.size - 1);
    // Only of an x does the engine keep a count.
    columns.add(nodes[0]);
    const [x, y] = nodes.map((node) => numbers.get(node) as number);
    const { name, buckets, k } = call;
    const key = JSON.stringify([name, x, y, buckets, k]);
    if (statistics.has(key)) continue;
    if (statistics.size === LIMITS.inputs) {
      throw rangeError('WINDROW_LIMIT', `A cube's measures have at most ${LIMITS.inputs} statistics.`);
    }
    const rise = x < 0 ? -1 : [...scope.rises.keys()].indexOf(scope.riseOf(nodes[0]));
    statistics.set(key, { name, x, y, buckets, k, counter: rise >= 0, rise, owner: formula.owner });
  }

  const columnNodes = [...numbers.keys()].slice(1);
  const readings: Node[] = [];
  const counters = [...scope.rises.values()].map(({ reading, low, ...rule }) => ({
    reading: readings.push(reading) - 1,
    low: low === undefined ? -1 : readings.push(low) - 1,
    dip: rule.signed ? 0 : DIP,
    ...rule,
  }));
  const fields = scope.fieldsOf([...readings, ...columnNodes]);
  const pathsOf = (column: Node): Path[] => {
    const sources = scope.graph.reachedFrom([column]).map((node) => scope.rises.get(node)?.reading ?? node);
    return [...scope.fieldsOf(sources).values()].map(({ path }) => path);
  };
  return {
    fields: [...fields.values()],
    readings: scope.graph.code([...fields.keys()], readings),
    counters,
    columns: scope.graph.code([...fields.keys(), ...scope.rises.keys()], columnNodes),
    columnCount: columnNodes.length,
    statistics: [...statistics.values()],
    scope,
    columnNodes,
    columnPaths: columnNodes.map(pathsOf),
  };
}

/** A formula without its spaces, places and manner of quoting. */
function meaningOf({ root }: Formula): unknown[] {
  const parts = [root];
  const meaning: unknown[] = [];
  for (const part of parts) {
    if (part.kind === 'literal') meaning.push({ value: typeof part.value === 'number' ? part.raw : part.value });
    else if (part.kind === 'name') meaning.push(part.path.steps);
    else meaning.push(part.kind === 'call' ? part.name : '', parts.push(...part.args));
  }
  return meaning;
}

function signatureOf(options: Options, { formulas, dimensions, time, missing }: Omit<Definition, 'signature'>): string {
  const sorted = (entries: [string, unknown][]): unknown => entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const meaning = (text: unknown): unknown => meaningOf(new Formula(text, ''));
  return JSON.stringify([
    sorted([...formulas].map(([name, formula]) => [name, meaningOf(formula)])),
    sorted(dimensions.map(({ name, path }) => [name, path?.steps ?? meaning((options.dimensions as Options)[name])])),
    options.filter === undefined ? null : meaning(options.filter),
    time?.steps,
    missing,
  ]);
}

export function parseDefinition(given: Options): Definition {
  const missing = parseMissing(given.missing);
  const paths = new Paths();
  const dimensionScope = new FieldScope(new Missing(missing), paths);
  const filter =
    given.filter === undefined
      ? undefined
      : compileCondition(given.filter, 'filter', new FieldScope(dimensionScope.missing, paths));
  const time = given.time === undefined ? undefined : paths.add(parsePath(given.time, 'time'));
  const dateOrder = given.dateOrder === undefined ? undefined : parseChoice(given.dateOrder, 'dateOrder', DATE_ORDERS);
  const { dimensions, computed } = parseDimensions(
    given.dimensions === undefined ? [] : given.dimensions,
    dimensionScope,
  );
  const names = dimensions.map(({ name }) => name);
  const formulas = parseMeasures(given.measures, names);
  if (formulas.size === 0) throw invalid("measures needs at least one, such as { requests: 'count()' }.");
  const stored = storedFor(statisticsIn(formulas, names), new ColumnScope(dimensionScope.missing, paths));

  const present = DEFINITION_OPTIONS.filter((name) => given[name] !== undefined);
  const options = JSON.parse(JSON.stringify(Object.fromEntries(present.map((name) => [name, given[name]])))) as Options;
  const definition = {
    ...stored,
    options,
    measures: [...formulas.keys()],
    formulas,
    dimensions,
    computed,
    time,
    dateOrder,
    filter,
    missing,
    paths: paths.all(),
    texts: new Map([...dimensionScope.texts, ...stored.scope.texts]),
  };
  return { ...definition, signature: signatureOf(options, definition) };
}
