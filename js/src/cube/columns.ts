import { checkArguments, Compiler, constantOf } from '../formula/compile.js';
import { FieldScope } from '../formula/fields.js';
import type { Node, Op } from '../formula/graph.js';
import type { Call, Expression, Formula } from '../formula/parse.js';
import type { Mode } from '../formula/values.js';
import { OF_ITEMS, OF_ROWS, type StatisticCall, statisticName } from './statistics.js';

/** A `rise(x, rule)`. */
export interface Rise {
  reading: Node;
  /** Only a bare field has one. */
  low?: Node;
  /** 0 if it does not wrap. */
  wrap: number;
  signed: boolean;
  owner: string;
}

/** Which operands a result grows with, so that it is a rise if one of them is. */
const SCALED_OPERANDS: Partial<Record<Op, readonly number[]>> = {
  ...Object.fromEntries(['+', '-', '*', 'coalesce', 'least', 'greatest'].map((op) => [op, [0, 1]])),
  ...Object.fromEntries(['/', 'negate', 'abs'].map((op) => [op, [0]])),
  '?': [1, 2],
};

/** The inside of a statistic, where a name is a field and `rise` is a function. */
export class ColumnScope extends FieldScope {
  /** By the input that stands for each. */
  readonly rises = new Map<Node, Rise>();
  private isInRise = false;

  override call(call: Call, formula: Formula): Node {
    if (call.name === 'rise' && !this.isInRise) return this.rise(call, formula);
    if (statisticName(call.name) === undefined) return super.call(call, formula);
    const meant = call.name === 'min' ? ' Did you mean least?' : call.name === 'max' ? ' Did you mean greatest?' : '';
    throw formula.fault(call.at, `A statistic cannot be inside another.${meant}`);
  }

  /** The nodes of a statistic's arguments, or -1. */
  argumentsOf({ name, x, y }: StatisticCall, formula: Formula, columns: ReadonlySet<Node>): [Node, Node] {
    const compiler = new Compiler(formula, this);
    const nodeOf = (it: Expression | undefined, mode: Mode): Node => (it ? compiler.value(it, mode) : -1);
    if (!OF_ROWS.includes(name)) return [nodeOf(x, OF_ITEMS.includes(name) ? 'item' : 'number'), nodeOf(y, 'number')];
    // A field is missing in the same rows however it is read, so a column that is stored anyway serves.
    const modes: Mode[] = x?.kind === 'name' ? ['number', 'item'] : [];
    return [modes.map((mode) => nodeOf(x, mode)).find((node) => columns.has(node)) ?? nodeOf(x, 'compared'), -1];
  }

  /** The input of the first rise that a node is a multiple of, or -1. */
  riseOf(column: Node): Node {
    const found = new Map<Node, Node>();
    for (const node of this.graph.reachedFrom([column])) {
      const { op, operands } = this.graph.at(node);
      const scaled = ((op && SCALED_OPERANDS[op]) ?? []).map((i) => found.get(operands[i]));
      const rise = this.rises.has(node) ? node : scaled.find((it) => it !== undefined);
      if (rise !== undefined) found.set(node, rise);
    }
    return found.get(column) ?? -1;
  }

  private rise(call: Call, formula: Formula): Node {
    checkArguments(formula, call, 1, 2, 'rise(x)');
    const [x, rule] = call.args;
    const signed = rule?.kind === 'literal' && rule.value === 'signed';
    const wrap = rule && !signed ? constantOf(rule) : 0;
    if (rule && !signed && !(wrap > 0 && wrap < Infinity)) {
      throw formula.fault(rule.at, "A counter's rule is 'signed', or the number at which it wraps, such as 2 ** 32.");
    }
    this.isInRise = true;
    const reading = new Compiler(formula, this).value(x, 'number');
    this.isInRise = false;
    const low = x.kind === 'name' ? this.name(x, 'low', formula) : undefined;
    const node = this.graph.input(`rise ${reading} ${wrap} ${signed}`);
    if (!this.rises.has(node)) this.rises.set(node, { reading, low, wrap, signed, owner: formula.owner });
    return node;
  }
}
