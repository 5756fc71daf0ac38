import { rangeError, show } from '../errors.js';
import { didYouMean } from '../input/suggest.js';
import { LIMITS } from '../limits.js';
import { Compiler, FUNCTION_NAMES, type Scope } from './compile.js';
import { Graph, type Node } from './graph.js';
import { type Call, Formula, type Name } from './parse.js';
import type { Path } from './path.js';
import { Missing, type Mode } from './values.js';

/** An input of a program. */
export interface Field {
  path: Path;
  mode: Mode;
  /** The first formula that reads it so, for messages. */
  owner: string;
}

/** A program over a record's fields. */
export interface RowFormula {
  fields: readonly Field[];
  code: Float64Array;
}

const keyOf = ({ steps }: Path): string => JSON.stringify(steps);

/** Gives one object for each field, however it is spelled. */
export class Paths {
  private readonly known: Map<string, Path>;

  constructor(base?: Paths) {
    this.known = new Map(base?.known);
  }

  add(path: Path): Path {
    const key = keyOf(path);
    if (!this.known.has(key)) this.known.set(key, path);
    if (this.known.size <= LIMITS.inputs) return this.known.get(key) as Path;
    throw rangeError('WINDROW_LIMIT', `Formulas read at most ${LIMITS.inputs} fields.`);
  }

  all(): Path[] {
    return [...this.known.values()];
  }
}

/** Where a name is a field of a record. */
export class FieldScope implements Scope {
  readonly graph: Graph;
  readonly texts = new Map<number, string>();
  private readonly fields = new Map<Node, Field>();

  constructor(
    readonly missing = new Missing(),
    readonly paths = new Paths(),
    base?: Graph,
  ) {
    this.graph = new Graph(base);
  }

  name({ path }: Name, mode: Mode, { owner }: Formula): Node {
    const node = this.graph.input(`${mode} ${keyOf(path)}`);
    if (!this.fields.has(node)) this.fields.set(node, { path: this.paths.add(path), mode, owner });
    return node;
  }

  call({ at, name }: Call, formula: Formula): Node {
    const meant = { min: 'least', max: 'greatest', ln: 'log' }[name];
    const advice = didYouMean(typeof meant === 'string' ? meant : name, FUNCTION_NAMES);
    throw formula.fault(at, `There is no function ${show(name)} of a record's fields.${advice}`);
  }

  /** The inputs that these need and that are fields. */
  fieldsOf(outputs: readonly Node[]): Map<Node, Field> {
    const nodes = this.graph.reachedFrom(outputs).filter((node) => this.fields.has(node));
    return new Map(nodes.map((node) => [node, this.fields.get(node) as Field]));
  }

  rowFormula(outputs: readonly Node[]): RowFormula {
    const fields = this.fieldsOf(outputs);
    return { fields: [...fields.values()], code: this.graph.code([...fields.keys()], outputs) };
  }
}

/** A program whose one output is 1 for the records of which the formula is true, and else 0. */
export function compileCondition(text: unknown, owner: string, scope = new FieldScope()): RowFormula {
  const formula = new Formula(text, owner);
  return scope.rowFormula([new Compiler(formula, scope).condition(formula.root)]);
}
