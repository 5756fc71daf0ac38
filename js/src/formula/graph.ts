import { rangeError } from '../errors.js';

/** In the order of `Program::Op` in cpp/engine/schema/program.hpp, which describes the code. */
// prettier-ignore
const OPS = [
  'output', '+', '-', '*', '/', '<', '<=', '==', '!=', '?', 'coalesce', 'isMissing', '%', '**', 'least', 'greatest',
  'atan2', 'negate', 'abs', 'sqrt', 'log', 'exp', 'floor', 'ceil', 'round', 'sin', 'cos',
] as const;

export type Op = (typeof OPS)[number];

const COMMUTING: readonly Op[] = ['+', '*', '==', '!='];
const MOST_REGISTERS = 4096;

/** A value in a `Graph`. Equal expressions are the same node. */
export type Node = number;

interface Entry {
  /** Absent for a constant and an input. */
  op?: Op;
  operands: readonly Node[];
  constant?: number;
}

/** A program in the module, to be run a row at a time. */
export interface RowProgram {
  runRow(row: Float64Array, out: Float64Array): void;
  /** The first input with a nonzero `isText` that an output depends on in this row, or -1. */
  refusedInput(row: Float64Array, isText: Float64Array): number;
  dispose(): void;
}

export type LoadProgram = (code: Float64Array) => RowProgram;

/** Expressions that share their common parts. A node comes after its operands. */
export class Graph {
  private readonly entries: Entry[];
  private readonly nodes: Map<string, Node>;

  /** It starts with the nodes of `base`, which is left as it is. */
  constructor(base?: Graph) {
    this.entries = [...(base?.entries ?? [])];
    this.nodes = new Map(base?.nodes);
  }

  at(node: Node): Readonly<Entry> {
    return this.entries[node];
  }

  input(name: string): Node {
    return this.add(`input ${name}`, { operands: [] });
  }

  constant(constant: number): Node {
    return this.add(Object.is(constant, -0) ? '-0' : String(constant), { operands: [], constant });
  }

  apply(op: Op, ...operands: Node[]): Node {
    if (COMMUTING.includes(op)) operands.sort((a, b) => a - b);
    return this.add(`${op} ${operands.join()}`, { op, operands });
  }

  /** The nodes that these are worked out from, themselves included, in rising order. */
  reachedFrom(outputs: readonly Node[]): Node[] {
    const reached = new Set(outputs);
    for (const node of reached) for (const operand of this.entries[node].operands) reached.add(operand);
    return [...reached].sort((a, b) => a - b);
  }

  /** The code of a program. `inputs` has every input that the outputs need. */
  code(inputs: readonly Node[], outputs: readonly Node[]): Float64Array {
    const { entries } = this;
    const reached = this.reachedFrom(outputs);
    const constants = reached.filter((node) => entries[node].constant !== undefined);
    const steps = reached.filter((node) => entries[node].op);
    const firstRegister = inputs.length + constants.length;
    const places = new Map([...inputs, ...constants].map((node, place) => [node, place]));
    const lastUses = new Map<Node, Node>();
    for (const node of steps) for (const operand of entries[node].operands) lastUses.set(operand, node);
    for (const node of outputs) lastUses.delete(node);

    const code = [inputs.length, constants.length, 0, ...constants.map((node) => entries[node].constant as number)];
    const write = (op: Op, target: number, operands: readonly Node[]): void => {
      code.push(OPS.indexOf(op), target, ...[0, 1, 2].map((i) => places.get(operands[i] ?? operands[0]) as number));
    };
    const free: number[] = [];
    for (const node of steps) {
      const { op, operands } = entries[node];
      for (const operand of new Set(operands)) {
        if (entries[operand].op && lastUses.get(operand) === node) free.push(places.get(operand) as number);
      }
      const place = free.pop() ?? firstRegister + code[2]++;
      write(op as Op, place - firstRegister, operands);
      places.set(node, place);
    }
    for (const node of outputs) write('output', 0, [node]);
    if (code[2] <= MOST_REGISTERS) return Float64Array.from(code);
    throw rangeError('WINDROW_LIMIT', `These formulas need over ${MOST_REGISTERS} partial results at once.`);
  }

  private add(key: string, entry: Entry): Node {
    let node = this.nodes.get(key);
    if (node === undefined) this.nodes.set(key, (node = this.entries.push(entry) - 1));
    return node;
  }
}
