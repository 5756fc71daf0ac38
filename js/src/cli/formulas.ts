// From `-m` and `--by` to a cube's measures and dimensions, and the fields that they read.
import { type Definition, parseDefinition } from '../cube/definition.js';
import { show } from '../errors.js';
import { FUNCTION_NAMES } from '../formula/compile.js';
import { parsePath, type Path } from '../formula/path.js';
import type { Mode } from '../formula/values.js';
import type { Arguments } from './arguments.js';
import { Failure } from './failure.js';

export interface Formulas {
  /** Each name and its formula, in the order given. */
  measures: [string, string][];
  dimensions: [string, string][];
  definition: Definition;
  /** The ways in which each field is read. */
  uses: ReadonlyMap<Path, ReadonlySet<Mode>>;
  /** What the formulas have in quotes. */
  texts: ReadonlySet<string>;
}

const NAMED = /^([^=!<>()'"]+)=(?!=)(.*)$/s;

/** A cube keeps these names for its own columns, but transfers and flights have such fields. */
export const nameInCube = (name: string): string => (['from', 'to', 'exact'].includes(name) ? `${name} ` : name);

const quoted = (text: string): string => `'${text.replaceAll(/['\\]/g, '\\$&')}'`;

export function formulaOfPath(text: string): string {
  const [first, ...others] = parsePath(text, 'A field').steps;
  return `field(${quoted(first)})${others.map((step) => `[${quoted(step)}]`).join('')}`;
}

function named(text: string, formulaOf: (text: string) => string): [string, string] {
  const [, name, formula] = NAMED.exec(text) ?? [];
  return name ? [name.trim(), formula] : [text, formulaOf(text)];
}

/** `Price (USD)` is a field's name, and `floor(price)` is not. */
function dimensionFormula(text: string): string {
  const isFormula = /[<>]|[=!]=/.test(text) || [...FUNCTION_NAMES, 'field'].some((name) => text.startsWith(`${name}(`));
  return isFormula ? text : formulaOfPath(text);
}

export function inCube(entries: readonly [string, string][]): Record<string, string> {
  return Object.fromEntries(entries.map(([name, formula]) => [nameInCube(name), formula]));
}

export function parseFormulas(args: Arguments): Formulas {
  const measures = args.measures.map((text) => named(text, String));
  const dimensions = args.by.map((text) => named(text, dimensionFormula));
  const names = [...(args.every ? ['from', 'to'] : []), ...[...dimensions, ...measures].map(([name]) => name)];
  const twin = names.find((name, i) => names.indexOf(name) < i);
  if (twin !== undefined)
    throw new Failure(`Two columns would be called ${show(twin)}. Name one, as in other=${twin}.`);

  const definition = parseDefinition({
    measures: inCube(measures),
    dimensions: inCube(dimensions),
    filter: args.filter,
  });
  const { paths, fields, filter, computed } = definition;
  const uses = new Map(paths.map((path) => [path, new Set<Mode>()]));
  for (const { path, mode } of [...fields, ...(filter?.fields ?? []), ...(computed?.fields ?? [])])
    uses.get(path)?.add(mode);
  for (const { path } of definition.dimensions) if (path) uses.get(path)?.add('item');
  const formulas = [args.filter ?? '', ...[...measures, ...dimensions].map(([, formula]) => formula)];
  const texts = new Set(formulas.flatMap((formula) => [...formula.matchAll(/(['"])(.*?)\1/g)].map((it) => it[2])));
  return { measures, dimensions, definition, uses, texts };
}
