import jsep from 'jsep';
import { type ErrorCode, rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { Path } from './path.js';

/** An operator is a call too, named for its sign. `at` is an index into the formula's text. */
export type Expression = Literal | Name | Call | { kind: 'list'; at: number; args: Expression[] };

export interface Literal {
  kind: 'literal';
  at: number;
  value: number | string | boolean | null;
  /** As it was typed, which has all the digits of a long id. */
  raw: string;
}

export interface Name {
  kind: 'name';
  at: number;
  path: Path;
}

export interface Call {
  kind: 'call';
  at: number;
  name: string;
  args: Expression[];
}

/** jsep's tree. A token has `at`, where it starts, or where the bracket around it opens. */
type Tree = jsep.CoreExpression & { at?: number };

interface Parser {
  index: number;
  parse(): Tree;
  gobbleToken(): Tree | false;
  gobbleExpression(): Tree | false;
}

const { Jsep } = jsep as unknown as { Jsep: new (text: string) => Parser };

/** Notes where each token is, and stops before deep nesting can fill the stack. */
class PlacingParser extends Jsep {
  private tokens = 0;
  private expressions = 0;

  constructor(private readonly formula: Formula) {
    super(formula.text);
  }

  override gobbleToken(): Tree | false {
    while (/[ \t\r\n]/.test(this.formula.text.charAt(this.index))) this.index++;
    const at = this.index;
    this.formula.checkLevel(this.tokens++, at);
    const tree = super.gobbleToken();
    this.tokens--;
    return tree && Object.assign(tree, { at });
  }

  override gobbleExpression(): Tree | false {
    this.formula.checkLevel(this.expressions++, this.index);
    const tree = super.gobbleExpression();
    this.expressions--;
    return tree;
  }
}

/** Habits from SQL and spreadsheets, and what a word processor does to quotes. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/[‘’“”`]/, "Text takes straight quotes, as in 'buy'."],
  [/\(\s*\*\s*\)/, 'count() counts rows.'],
  [/[^=!<>]=(?!=)|<>/, 'Compare with == or !=.'],
  [/\b(and|or|not)\s/i, 'Write &&, || and !.'],
  [/\^/, 'A power is written **.'],
  [/[pP]\d+\.\d/, 'A name such as p99.9 is written p99_9.'],
  [/\w +\w|@/, "A name with spaces or signs is written field('Unit Price')."],
];

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
/** Read as fields, these would be missing in every row. */
const CONSTANTS = new Map(Object.entries({ undefined: null, NaN: null, Infinity, 'Math.PI': Math.PI }));
const ORDERINGS = ['<', '<=', '>', '>='];

/** A parsed formula, which makes the errors that point into it. */
export class Formula {
  readonly text: string;
  readonly root: Expression;

  /** `owner` starts each message, as in `The measure "revenue"`. */
  constructor(
    text: unknown,
    readonly owner: string,
  ) {
    if (typeof text !== 'string' || text.trim() === '') {
      throw typeError('WINDROW_INVALID_OPTION', `${owner} must be a formula, as text; got ${show(text)}.`);
    }
    if (text.length > LIMITS.formulaLength) {
      const fault = `has ${text.length} characters, and a formula has at most ${LIMITS.formulaLength}`;
      throw rangeError('WINDROW_LIMIT', `${owner} ${fault}.`);
    }
    this.text = text;
    this.root = this.convert(this.parse(), 0, 0);
  }

  fault(at: number, message: string, code: ErrorCode = 'WINDROW_INVALID_OPTION'): Error {
    const start = Math.max(0, at - 40);
    const excerpt = show(`${start > 0 ? '...' : ''}${this.text.slice(start)}`);
    return rangeError(code, `${this.owner}, at character ${at + 1} of ${excerpt}: ${message}`);
  }

  checkLevel(level: number, at: number): void {
    if (level <= LIMITS.formulaLevels) return;
    throw this.fault(at, `A formula has at most ${LIMITS.formulaLevels} levels.`, 'WINDROW_LIMIT');
  }

  private syntaxFault(at: number, message: string): Error {
    const unquoted = this.text.replace(/(['"]).*?\1/gs, "''");
    const advice = ADVICE.find(([habit]) => habit.test(unquoted))?.[1];
    return this.fault(at, advice ? `${message} ${advice}` : message);
  }

  private parse(): Tree {
    try {
      return new PlacingParser(this).parse();
    } catch (error) {
      const { index, description } = error as { index: number; description?: string };
      throw description === undefined ? error : this.syntaxFault(index, `${description.slice(0, 100)}.`);
    }
  }

  private convert(node: jsep.Expression | null, near: number, level: number): Expression {
    const tree = node as Tree | null;
    const at = tree?.at ?? near;
    this.checkLevel(level, at);
    const all = (nodes: (jsep.Expression | null)[]): Expression[] => nodes.map((it) => this.convert(it, at, level + 1));
    switch (tree?.type) {
      case 'Literal':
        // jsep would drop the backslash, and keep the digits.
        if (/(?<!\\)(\\\\)*\\[ux]/.test(tree.raw)) throw this.fault(at, 'Write the character itself, not its number.');
        return { kind: 'literal', at, value: tree.value as Literal['value'], raw: tree.raw };
      case 'Identifier':
      case 'MemberExpression': {
        const path = this.pathOf(tree, at);
        const value = path.isQuoted ? undefined : CONSTANTS.get(path.text);
        return value === undefined ? { kind: 'name', at, path } : { kind: 'literal', at, value, raw: path.text };
      }
      case 'ArrayExpression':
        return { kind: 'list', at, args: all(tree.elements) };
      case 'UnaryExpression':
        if (tree.operator === '~') break;
        return { kind: 'call', at, name: tree.operator, args: all([tree.argument]) };
      case 'BinaryExpression':
        return this.convertChain(tree, at, level);
      case 'ConditionalExpression': {
        const args = all([tree.test, tree.consequent, tree.alternate]);
        return { kind: 'call', at: args[0].at, name: '?', args };
      }
      case 'CallExpression': {
        const callee = tree.callee as Tree;
        if (callee.type !== 'Identifier') throw this.syntaxFault(at, 'Only a function or a statistic can be called.');
        if (callee.name === 'field') return { kind: 'name', at, path: this.pathOf(tree, at) };
        const args = all(tree.arguments);
        // jsep also takes spaces between arguments.
        const stray = args.slice(1).find((arg) => !/,[\s(]*$/.test(this.text.slice(0, arg.at)));
        if (stray) throw this.syntaxFault(stray.at, 'An operator or a comma is missing.');
        return { kind: 'call', at, name: callee.name, args };
      }
      case 'Compound':
      case 'SequenceExpression': {
        const second = (tree.type === 'Compound' ? tree.body : tree.expressions)[1] as Tree | undefined;
        throw this.syntaxFault(second?.at ?? at, 'An operator is missing.');
      }
    }
    throw this.syntaxFault(at, 'This has no meaning in a formula.');
  }

  /** `a + b + c` is one level, however long. */
  private convertChain(last: jsep.BinaryExpression, near: number, level: number): Expression {
    const links = [last];
    let first = last.left as Tree;
    for (; first.type === 'BinaryExpression' && first.at === undefined; first = first.left as Tree) links.push(first);
    let result = this.convert(first, near, level + 1);
    for (const { operator, left, right } of links.reverse()) {
      const { at } = result;
      if (/^([&|^]|<<|>>>?)$/.test(operator)) throw this.syntaxFault(at, `There is no operator ${operator}.`);
      if (operator === '**' && left.type === 'UnaryExpression' && this.text[at] !== '(') {
        throw this.fault(at, 'Write (-a) ** b or -(a ** b).');
      }
      if (ORDERINGS.includes(operator) && ORDERINGS.includes(left.operator as string) && left !== first) {
        throw this.fault(at, 'Comparisons do not chain. Write a < b && b < c.');
      }
      const name = operator.replace(/^([=!]=)=$/, '$1');
      result = { kind: 'call', at, name, args: [result, this.convert(right, at, level + 1)] };
    }
    return result;
  }

  private pathOf(tree: Tree, at: number): Path {
    if (tree.type === 'Identifier') {
      if (IDENTIFIER.test(tree.name)) return { text: tree.name, steps: [tree.name] };
      throw this.syntaxFault(at, `${show(tree.name)} is not a name. Quote it, as text or in field('…').`);
    }
    if (tree.type === 'CallExpression' && tree.callee.name === 'field') {
      const name = tree.arguments.length === 1 && this.convert(tree.arguments[0], at, 0);
      if (name && name.kind === 'literal' && typeof name.value === 'string') {
        return { text: name.value, steps: [name.value], isQuoted: true };
      }
      throw this.fault(at, "field takes one name in quotes, as in field('Unit Price').");
    }
    if (tree.type !== 'MemberExpression') throw this.syntaxFault(at, 'Only a field has parts.');
    const outer = this.pathOf(tree.object as Tree, at);
    this.checkLevel(outer.steps.length, at);
    const part = this.convert(tree.property, at, 0);
    let step: string;
    if (!tree.computed && part.kind === 'name') step = part.path.text;
    else if (part.kind === 'literal') step = tree.computed ? String(part.value) : part.raw;
    else throw this.fault(part.at, "Brackets take a number or quoted text, as in a[0] or a['b.c'].");
    const spelling = IDENTIFIER.test(step) ? `.${step}` : /^\d+$/.test(step) ? `[${step}]` : `['${step}']`;
    return { ...outer, text: outer.text + spelling, steps: [...outer.steps, step] };
  }
}
