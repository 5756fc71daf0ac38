import { rangeError, show, typeError } from '../errors.js';
import { Compiler } from '../formula/compile.js';
import { compileCondition, FieldScope, Paths } from '../formula/fields.js';
import type { LoadProgram, Node } from '../formula/graph.js';
import { type Call, Formula, type Name } from '../formula/parse.js';
import type { Path } from '../formula/path.js';
import { comparedOf, type Mode, numberOf } from '../formula/values.js';
import { didYouMean } from '../input/suggest.js';
import { ColumnScope } from './columns.js';
import type { Definition } from './definition.js';
import type { DimensionText } from './dimension-text.js';
import { MeasureScope, parseMeasures } from './measures.js';
import { followsFrom, type Statistic, type StatisticCall } from './statistics.js';

export interface Order {
  by: 'output' | 'dimension' | 'time';
  index: number;
  descending: boolean;
}

/** How a group's row is worked out, chosen and ranked. */
export interface Plan {
  /** Those to finalize, which are the inputs of `code`. Each follows from one that is kept. */
  statistics: readonly Statistic[];
  code: Float64Array;
  outputs: number;
  /** Each is an output, or else a list, by its index in `statistics`. The other is -1. */
  measures: readonly { name: string; output: number; list: number }[];
  /** The output that is 1 for the rows to keep and 0 for the rest, or -1. */
  condition: number;
  order: readonly Order[];
  /** The fields that the statistics are worked out from. */
  paths: readonly Path[];
}

export interface PlanOptions {
  measures?: unknown;
  having?: unknown;
  orderBy?: unknown;
}

/** A formula of dimensions. */
export interface KeyCondition {
  dimensions: readonly number[];
  select(
    load: LoadProgram,
    slots: Iterable<number>,
    textOf: (dimension: number, slot: number) => DimensionText,
  ): number[];
}

const MOST_CACHED = 64;

function cached<T>(cache: Map<string, T>, key: string | undefined, make: () => T): T {
  if (key === undefined) return make();
  const value = cache.get(key) ?? make();
  if (cache.set(key, value).size > MOST_CACHED) cache.delete(cache.keys().next().value as string);
  return value;
}

/** `undefined` unless it is made of text alone, as every valid part of a question is. */
function keyOf(parts: readonly unknown[]): string | undefined {
  const isText = (it: unknown): boolean => typeof it === 'string';
  const isPlain = (it: unknown): boolean =>
    it === undefined || isText(it) || (typeof it === 'object' && it !== null && Object.values(it).every(isText));
  return parts.every(isPlain) ? JSON.stringify(parts) : undefined;
}

function unknownName(option: string, name: unknown, kind: string, names: readonly string[]): Error {
  const advice = didYouMean(typeof name === 'string' ? name : '', names) || ` There are ${names.join(', ')}.`;
  return rangeError('WINDROW_INVALID_OPTION', `${option} has ${show(name)}, which is no ${kind}.${advice}`);
}

class Planner {
  private readonly dimensions: readonly string[];
  private readonly columns: ColumnScope;
  private readonly statistics = new Map<Node, Statistic>();
  /** The columns that are some statistic's x. */
  private readonly counted: ReadonlySet<Node>;
  private readonly outputs: Node[] = [];
  private scope: MeasureScope;

  constructor(private readonly definition: Definition) {
    const { scope, formulas, dimensions, statistics, columnNodes } = definition;
    this.counted = new Set(statistics.map(({ x }) => columnNodes[x]));
    this.dimensions = dimensions.map(({ name }) => name);
    this.columns = new ColumnScope(scope.missing, new Paths(), scope.graph);
    this.scope = new MeasureScope(formulas, this.dimensions, this.inputOf.bind(this));
  }

  plan({ measures = this.definition.measures, having, orderBy = [] }: PlanOptions, owner: string): Plan {
    const formulas = Array.isArray(measures) ? undefined : parseMeasures(measures, this.dimensions);
    if (formulas) this.scope = new MeasureScope(formulas, this.dimensions, this.inputOf.bind(this), this.scope);
    const shown = [...new Set(formulas?.keys() ?? (measures as string[]))].map((name) => {
      const node = this.scope.measure(name);
      if (node === undefined) throw unknownName('measures', name, 'measure', this.scope.names());
      const isList = this.scope.isList(node);
      const list = isList ? [...this.statistics.keys()].indexOf(node) : -1;
      return { name, output: isList ? -1 : this.output(node), list };
    });
    const formula = having === undefined ? undefined : new Formula(having, owner);
    const condition = formula ? this.output(new Compiler(formula, this.scope).condition(formula.root)) : -1;
    const order = Array.from(Array.isArray(orderBy) ? orderBy : [orderBy], (name) => this.order(name));
    const statistics = [...this.statistics.values()];
    const paths = statistics.flatMap(({ x, y }) => [x, y].flatMap((it) => this.definition.columnPaths[it] ?? []));
    const code = this.scope.graph.code([...this.statistics.keys()], this.outputs);
    const outputs = this.outputs.length;
    return { statistics, code, outputs, measures: shown, condition, order, paths: [...new Set(paths)] };
  }

  private output(node: Node): number {
    return this.outputs.includes(node) ? this.outputs.indexOf(node) : this.outputs.push(node) - 1;
  }

  private order(input: unknown): Order {
    if (typeof input !== 'string') {
      throw typeError('WINDROW_INVALID_OPTION', `orderBy must be a name or a list of names; got ${show(input)}.`);
    }
    const names = [...this.scope.names(), ...this.dimensions];
    const descending = input.startsWith('-') && !names.includes(input);
    const name = input.slice(Number(descending));
    if (name === 'from' || name === 'to') return { by: 'time', index: 0, descending };
    if (this.dimensions.includes(name)) return { by: 'dimension', index: this.dimensions.indexOf(name), descending };
    const node = this.scope.measure(name);
    if (node === undefined) throw unknownName('orderBy', name, 'measure or dimension', names);
    if (!this.scope.isList(node)) return { by: 'output', index: this.output(node), descending };
    throw rangeError('WINDROW_INVALID_OPTION', `orderBy cannot rank by ${show(name)}, which is a list.`);
  }

  private inputOf(statistic: StatisticCall, call: Call, formula: Formula): Node {
    const { statistics: kept, columnNodes } = this.definition;
    const nodes = this.columns.argumentsOf(statistic, formula, this.counted);
    const [x, y] = nodes.map((node) => columnNodes.indexOf(node));
    const { name, buckets, k } = statistic;
    const rise = kept.find((it) => it.x === x)?.rise ?? -1;
    const asked = { name, x, y, buckets, k, counter: rise >= 0, rise, owner: formula.owner };
    const isStored = nodes.every((node) => node < 0 || columnNodes.includes(node));
    if (!isStored || !(x < 0 || kept.some((it) => followsFrom(asked, it)))) {
      const others = new Set(kept.filter((it) => x >= 0 && it.x === x).map((it) => it.name));
      const has = others.size > 0 ? `keeps only ${[...others].join(', ')} of that` : 'keeps nothing of that';
      const message = `${call.name} does not follow from the cube's measures: it ${has}. Add it in the constructor.`;
      throw formula.fault(call.at, message, 'WINDROW_UNKNOWN_STAT');
    }
    const node = this.scope.graph.input(JSON.stringify([name, x, y, buckets, k]));
    if (!this.statistics.has(node)) this.statistics.set(node, asked);
    return node;
  }
}

/** Where a name is a dimension. */
class DimensionScope extends FieldScope {
  constructor(private readonly dimensions: readonly string[]) {
    super();
  }

  override name(name: Name, mode: Mode, formula: Formula): Node {
    const { text } = name.path;
    if (this.dimensions.includes(text)) return super.name({ ...name, path: { text, steps: [text] } }, mode, formula);
    const advice = didYouMean(text, this.dimensions) || ' Text takes quotes, and having chooses by measures.';
    throw formula.fault(name.at, `There is no dimension ${show(text)}.${advice}`);
  }
}

function keyCondition(text: string, names: readonly string[]): KeyCondition {
  const { fields, code } = compileCondition(text, 'where', new DimensionScope(names));
  const dimensions = fields.map(({ path }) => names.indexOf(path.text));
  // One key's text must not make a question fail, so where it is no number it is missing.
  const valueOf = (it: DimensionText, i: number): number =>
    it === null ? NaN : fields[i].mode === 'number' ? (numberOf(it) ?? NaN) : comparedOf(it);
  return {
    dimensions,
    select(load, slots, textOf) {
      const [program, row, out] = [load(code), new Float64Array(fields.length), new Float64Array(1)];
      const chosen: number[] = [];
      try {
        for (const slot of slots) {
          for (let i = 0; i < row.length; i++) row[i] = valueOf(textOf(dimensions[i], slot), i);
          program.runRow(row, out);
          if (out[0] === 1) chosen.push(slot);
        }
      } finally {
        program.dispose();
      }
      return chosen;
    },
  };
}

/** Compiles the formulas in a cube's questions, and remembers the latest. */
export class Questions {
  private readonly plans = new Map<string, Plan>();
  private readonly conditions = new Map<string, KeyCondition>();

  constructor(private readonly definition: Definition) {}

  /** `owner` is what messages call `having`. */
  plan(options: PlanOptions, owner = 'having'): Plan {
    const key = keyOf([options.measures, options.having, options.orderBy]);
    return cached(this.plans, key, () => new Planner(this.definition).plan(options, owner));
  }

  where(text: string): KeyCondition {
    const names = this.definition.dimensions.map(({ name }) => name);
    return cached(this.conditions, text, () => keyCondition(text, names));
  }
}
