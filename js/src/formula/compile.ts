import { show } from '../errors.js';
import type { Graph, Node, Op } from './graph.js';
import type { Call, Expression, Formula, Literal, Name } from './parse.js';
import { comparedOf, itemOf, type Missing, type Mode, numberOf, textOf } from './values.js';

/** The least and the most arguments of each. */
const FUNCTIONS = new Map<string, readonly [number, number]>([
  ...['abs', 'sqrt', 'log', 'exp', 'floor', 'ceil', 'round', 'sin', 'cos'].map((name) => [name, [1, 1]] as const),
  ...['least', 'greatest', 'coalesce'].map((name) => [name, [2, Infinity]] as const),
  ['atan2', [2, 2]],
]);

export const FUNCTION_NAMES = [...FUNCTIONS.keys(), 'field'];

const CONDITIONS = ['<', '<=', '>', '>=', '==', '!=', '!', '&&'];

/** Whether it stands for true or false. `region || zone` is a value, which a row may well lack. */
export function isCondition(it: Expression): boolean {
  if (it.kind !== 'call') return false;
  return it.name === '||' ? isCondition(it.args[1]) || isCondition(it.args[0]) : CONDITIONS.includes(it.name);
}

const isOperator = (call: Call): boolean => /^[-+*/%<>=!&|?]/.test(call.name);

/** What the names in a formula stand for. */
export interface Scope {
  readonly graph: Graph;
  /** Absent where no value is text. */
  readonly missing?: Missing;
  /** Takes note of quoted text that is used as an item. */
  readonly texts?: Map<number, string>;
  name(name: Name, mode: Mode, formula: Formula): Node;
  /** For a call that is not of an operator or one of `FUNCTION_NAMES`. */
  call(call: Call, formula: Formula): Node;
}

export function checkArguments(formula: Formula, call: Call, least: number, most: number, example = ''): void {
  const { length } = call.args;
  if (length >= least && length <= most) return;
  const count = most === least ? least : `${least} or ${most === Infinity ? 'more' : most}`;
  const fault = `${call.name} takes ${count} argument${count === 1 ? '' : 's'}${example && `, as in ${example}`}`;
  throw formula.fault(call.at, `${fault}; got ${length}.`);
}

/** The value of an argument that sets up a statistic, such as `2 ** 32`; NaN unless it is made of numbers alone. */
export function constantOf(expression: Expression): number {
  if (expression.kind === 'literal') return typeof expression.value === 'number' ? expression.value : NaN;
  if (expression.kind !== 'call' || !isOperator(expression)) return NaN;
  const values = expression.args.map(constantOf);
  const [a, b] = values.length === 1 ? [0, values[0]] : values;
  return { '+': a + b, '-': a - b, '*': a * b, '/': a / b, '**': a ** b }[expression.name] ?? NaN;
}

/** Adds a formula's expressions to the graph of a scope. */
export class Compiler {
  private readonly graph: Graph;
  private readonly tests = new Map<Expression, Node>();

  constructor(
    private readonly formula: Formula,
    private readonly scope: Scope,
  ) {
    this.graph = scope.graph;
  }

  /** 1 if it holds, and else 0. */
  condition(expression: Expression): Node {
    return this.choose(this.value(expression, 'compared'), 1, 0);
  }

  /** `mode` is how the result is used. */
  value(expression: Expression, mode: Mode): Node {
    if (expression.kind === 'literal') return this.graph.constant(this.literal(expression, mode));
    if (expression.kind === 'name') return this.scope.name(expression, mode, this.formula);
    if (expression.kind === 'list') throw this.formula.fault(expression.at, 'Only histogram takes a list.');
    if (isOperator(expression)) return this.operator(expression, mode);
    const counts = FUNCTIONS.get(expression.name);
    if (!counts) return this.scope.call(expression, this.formula);
    checkArguments(this.formula, expression, ...counts);
    const op = expression.name as Op;
    const args = expression.args.map((arg) => this.value(arg, op === 'coalesce' ? mode : 'number'));
    return args.length === 1 ? this.graph.apply(op, args[0]) : args.reduce((a, b) => this.graph.apply(op, a, b));
  }

  private choose(test: Node, ifTrue: number, ifFalse: number): Node {
    return this.graph.apply('?', test, this.graph.constant(ifTrue), this.graph.constant(ifFalse));
  }

  private isNull(expression: Expression): boolean {
    if (expression.kind !== 'literal') return false;
    const { value } = expression;
    return value === null || (typeof value === 'string' && this.scope.missing?.has(value) === true);
  }

  private literal(literal: Literal, mode: Mode): number {
    const { at, value, raw } = literal;
    if (this.isNull(literal)) return NaN;
    if (mode === 'item') {
      const item = itemOf(value);
      this.scope.texts?.set(item, textOf(value));
      return item;
    }
    if (mode === 'compared' && this.scope.missing) return comparedOf(/^\d+$/.test(raw) ? raw : value);
    const number = numberOf(value);
    if (number !== undefined) return number;
    const rule = this.scope.missing ? 'Text can be compared only by == and !=.' : 'A measure is a number.';
    throw this.formula.fault(at, `${show(value)} is not a number. ${rule}`);
  }

  private operator({ name, args }: Call, mode: Mode): Node {
    const { graph } = this;
    const [a, b, c] = args;
    switch (name) {
      case '!':
        return this.choose(this.value(a, 'compared'), 0, 1);
      case '?':
        return graph.apply('?', this.value(a, 'compared'), this.value(b, mode), this.value(c, mode));
      case '??':
        return graph.apply('coalesce', this.value(a, mode), this.value(b, mode));
      case '&&':
        return graph.apply('?', this.value(a, 'compared'), this.orFalse(this.value(b, mode)), graph.constant(0));
      case '||': {
        const left = mode === 'compared' ? this.test(a) : this.value(a, mode);
        const right = this.value(b, mode);
        if (mode !== 'item') return graph.apply('?', left, left, this.orFalse(right));
        // As an item, the text 'false' would be true.
        return graph.apply('?', this.test(a), left, isCondition(a) || isCondition(b) ? this.orFalse(right) : right);
      }
      case '==':
      case '!=': {
        const tested = this.isNull(b) ? a : this.isNull(a) ? b : undefined;
        if (!tested) return graph.apply(name, this.value(a, 'compared'), this.value(b, 'compared'));
        const isMissing = graph.apply('isMissing', this.value(tested, 'compared'));
        return name === '==' ? isMissing : this.choose(isMissing, 0, 1);
      }
    }
    const left = this.value(a, 'number');
    if (!b) return name === '-' ? graph.apply('negate', left) : left;
    const right = this.value(b, 'number');
    return name[0] === '>' ? graph.apply(name === '>' ? '<' : '<=', right, left) : graph.apply(name as Op, left, right);
  }

  /** Remembers its results, since each link of `a || b || c` tests all those before it. */
  private test(expression: Expression): Node {
    const node = this.tests.get(expression) ?? this.value(expression, 'compared');
    this.tests.set(expression, node);
    return node;
  }

  private orFalse(node: Node): Node {
    return this.graph.apply('coalesce', node, this.graph.constant(0));
  }
}
