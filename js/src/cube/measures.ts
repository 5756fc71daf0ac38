import { rangeError, show, typeError } from '../errors.js';
import { Compiler, FUNCTION_NAMES, type Scope } from '../formula/compile.js';
import { Graph, type Node } from '../formula/graph.js';
import { type Call, type Expression, Formula, type Name } from '../formula/parse.js';
import { hasFields } from '../formula/path.js';
import { didYouMean } from '../input/suggest.js';
import { LIMITS } from '../limits.js';
import { LISTS, parseStatistic, type StatisticCall } from './statistics.js';

export type Formulas = ReadonlyMap<string, Formula>;

/** Gives the input that stands for a statistic's result. */
export type StatisticInput = (statistic: StatisticCall, call: Call, formula: Formula) => Node;

const RESERVED = ['from', 'to', 'exact', '__proto__', ''];

export function checkName(name: string, kind: string, dimensions: readonly string[]): void {
  if (!RESERVED.includes(name) && !dimensions.includes(name)) return;
  const reason = RESERVED.includes(name) ? 'that name is reserved' : 'a dimension has that name';
  const advice = kind === 'dimension' ? " Name it otherwise, as in { sender: 'from' }." : '';
  throw rangeError('WINDROW_INVALID_OPTION', `A ${kind} cannot be called ${show(name)}: ${reason}.${advice}`);
}

export function parseMeasures(input: unknown, dimensions: readonly string[]): Formulas {
  if (!hasFields(input) || Array.isArray(input)) {
    const example = "{ requests: 'count()' }";
    throw typeError('WINDROW_INVALID_OPTION', `measures must be an object such as ${example}; got ${show(input)}.`);
  }
  const names = Object.keys(input);
  if (names.length > LIMITS.measures) {
    throw rangeError('WINDROW_LIMIT', `There are at most ${LIMITS.measures} measures; got ${names.length}.`);
  }
  for (const name of names) checkName(name, 'measure', dimensions);
  return new Map(names.map((name) => [name, new Formula(input[name], `The measure ${show(name)}`)]));
}

/** The names outside a formula's statistics. */
function namesIn(root: Expression): Name[] {
  const parts = [root];
  for (const part of parts) {
    if (part.kind === 'call' && (/^\W/.test(part.name) || FUNCTION_NAMES.includes(part.name))) parts.push(...part.args);
  }
  return parts.filter((part) => part.kind === 'name');
}

/** The outside of a statistic, where a name is a measure. */
export class MeasureScope implements Scope {
  readonly graph: Graph;
  private readonly lists: Set<Node>;
  /** `undefined` while one is being compiled. */
  private readonly nodes = new Map<Formula, Node | undefined>();

  /** A question's measures come before those of its cube, which is `outer`. */
  constructor(
    private readonly formulas: Formulas,
    private readonly dimensions: readonly string[],
    private readonly inputOf: StatisticInput,
    private readonly outer?: MeasureScope,
  ) {
    this.graph = outer?.graph ?? new Graph();
    this.lists = outer?.lists ?? new Set();
  }

  names(): string[] {
    return [...this.formulas.keys(), ...(this.outer?.names() ?? [])];
  }

  isList(node: Node): boolean {
    return this.lists.has(node);
  }

  /** `undefined` if there is none of that name. */
  measure(name: string): Node | undefined {
    const formula = this.formulas.get(name);
    if (!formula) return this.outer?.measure(name);
    if (!this.nodes.has(formula)) {
      this.nodes.set(formula, undefined);
      // With these done first, the stack never holds two long formulas at once.
      for (const used of namesIn(formula.root)) this.lookUp(used, formula);
      this.nodes.set(formula, this.compile(formula));
    }
    return this.nodes.get(formula);
  }

  name(name: Name, _: unknown, formula: Formula): Node {
    return this.asNumber(this.lookUp(name, formula), name, formula);
  }

  call(call: Call, formula: Formula): Node {
    return this.asNumber(this.statistic(call, formula), call, formula);
  }

  private compile(formula: Formula): Node {
    const { root } = formula;
    if (root.kind === 'name') return this.lookUp(root, formula);
    if (root.kind === 'call' && LISTS.includes(root.name)) return this.statistic(root, formula);
    return new Compiler(formula, this).value(root, 'number');
  }

  private statistic(call: Call, formula: Formula): Node {
    const node = this.inputOf(parseStatistic(call, formula), call, formula);
    if (LISTS.includes(call.name)) this.lists.add(node);
    return node;
  }

  private asNumber(node: Node, { at }: Expression, formula: Formula): Node {
    if (this.isList(node)) throw formula.fault(at, 'This gives a list, so it must be a measure by itself.');
    return node;
  }

  private lookUp({ at, path: { text } }: Name, formula: Formula): Node {
    const isOwn = this.formulas.get(text) === formula;
    const node = isOwn ? this.outer?.measure(text) : this.measure(text);
    if (node !== undefined) return node;
    const asField = ` A field belongs inside a statistic, as in ${show(`sum(${text})`)}.`;
    if (this.formulas.has(text)) throw formula.fault(at, `${show(text)} depends on itself.${isOwn ? asField : ''}`);
    const advice = this.dimensions.includes(text)
      ? ' It is a dimension, which where can choose by.'
      : didYouMean(text, this.names()) || asField;
    throw formula.fault(at, `There is no measure ${show(text)}.${advice}`);
  }
}
