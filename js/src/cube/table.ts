import { show, typeError } from '../errors.js';
import { hasFields, type Path } from '../formula/path.js';
import { type ArrowTable, type ArrowVector, elementsOf } from '../input/arrow.js';

interface Vector extends ArrowVector {
  readonly type: { typeId: number };
  readonly nullCount: number;
  getChild?(name: string): Vector | null;
}

const STRUCT = 13;

/** apache-arrow gives a list as a vector, which has no indexes. */
function partOf(value: unknown, step: string): unknown {
  if (!hasFields(value)) return undefined;
  const isList = value[step] === undefined && typeof value.at === 'function' && /^\d+$/.test(step);
  return isList ? (value as unknown as unknown[]).at(Number(step)) : value[step];
}

/** A field of each of a table's rows, or `undefined` if the table has no such column. */
export function columnAt(table: ArrowTable, { text, steps }: Path): ArrayLike<unknown> | undefined {
  const names = table.schema.fields.map((field) => field.name);
  const [name, ...rest] = names.includes(steps[0]) && !names.includes(text) ? steps : [text];
  const index = names.indexOf(name);
  if (index < 0) return undefined;
  if (index !== names.lastIndexOf(name)) {
    throw typeError('WINDROW_INVALID_ARGUMENT', `The table has two columns named ${show(name)}. Rename one.`);
  }
  let vector = table.getChildAt(index) as Vector;
  // A struct's own columns have their decimals and times read rightly, which its rows do not.
  const structs: Vector[] = [];
  while (rest.length > 0 && vector.type.typeId === STRUCT && vector.getChild) {
    structs.push(vector);
    const child = vector.getChild(rest.shift() as string);
    if (!child) return undefined;
    vector = child;
  }
  const elements = elementsOf(vector);
  const holders = structs.filter(({ nullCount }) => nullCount > 0).map((struct) => elementsOf(struct));
  if (rest.length === 0 && holders.length === 0) return elements;
  return Array.from(elements, (element, i) => (holders.every((it) => it[i]) ? rest.reduce(partOf, element) : null));
}
