// Reads the vectors of apache-arrow and flechette by their shape. Numbers come from the buffers, whose layout Arrow
// fixes: what the libraries make of them depends on their version and options, and drops nulls, scales and units.
import { typeError } from '../errors.js';
import { int64sToMilliseconds, type TimeUnit } from './time.js';

/** A `Vector` of apache-arrow, or a `Column` of flechette. */
export interface ArrowVector extends Iterable<unknown> {
  readonly length: number;
  readonly type: unknown;
  readonly data: readonly unknown[];
}

/** A `Table` of apache-arrow or flechette, or a `RecordBatch`. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChildAt(index: number): unknown;
}

interface Type {
  typeId: number;
  bitWidth: number;
  precision: number;
  scale: number;
  unit: number;
  timezone?: string | null;
  dictionary: Type;
}

interface Chunk {
  length: number;
  nullCount: number;
  values: Float64Array | Int32Array | BigInt64Array | BigUint64Array;
  dictionary: ArrowVector;
  /** flechette's bitmap. */
  validity?: Uint8Array;
  /** apache-arrow's, which starts at bit `offset`. */
  nullBitmap?: Uint8Array;
  offset?: number;
}

const TypeId = { dictionary: -1, int: 2, float: 3, decimal: 7, date: 8, timestamp: 10, runEndEncoded: 22 } as const;
const HALF_PRECISION = 0;
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];
const DAY = 86_400_000;

export function isArrowVector(input: unknown): input is ArrowVector {
  const vector = input as { type?: Partial<Type>; data?: unknown } | null | undefined;
  return typeof vector?.type?.typeId === 'number' && Array.isArray(vector.data);
}

export function isArrowTable(input: unknown): input is ArrowTable {
  const table = input as Partial<ArrowTable> | null | undefined;
  return typeof table?.getChildAt === 'function' && Array.isArray(table.schema?.fields);
}

/** Integers of `width` 32-bit words, over 10^`scale`. A whole one that a double would round is given as digits. */
function wideIntegers({ values, length }: Chunk, width: number, scale: number, signed: boolean): ArrayLike<unknown> {
  const words = new Int32Array(values.buffer, values.byteOffset, length * width);
  const divisor = scale >= 0 && scale <= 22 ? Number(`1e${scale}`) : NaN;
  const numbers = new Float64Array(length);
  let mixed: unknown[] | undefined;
  for (let i = 0; i < length; i++) {
    const last = (i + 1) * width - 1;
    const top = signed ? words[last] : words[last] >>> 0;
    let whole = top;
    for (let at = last - 1; at >= i * width; at--) whole = whole * 2 ** 32 + (words[at] >>> 0);
    // Both sides are exact, so the one division rounds correctly.
    let element: number | string = Number.isSafeInteger(whole) ? whole / divisor : NaN;
    if (element !== element) {
      let exact = BigInt(top);
      for (let at = last - 1; at >= i * width; at--) exact = (exact << 32n) + BigInt(words[at] >>> 0);
      element = scale === 0 ? String(exact) : Number(`${exact}e${-scale}`);
    }
    if (typeof element === 'number' && !mixed) numbers[i] = element;
    else (mixed ??= Array.from(numbers))[i] = element;
  }
  return mixed ?? numbers;
}

/** Each reads a chunk as if it had no nulls. `undefined` leaves a type, such as text, to its library. */
function readerOf(type: Type): ((chunk: Chunk) => ArrayLike<unknown>) | undefined {
  const direct = ({ values, length }: Chunk): Chunk['values'] => values.subarray(0, length);
  const instants = (unit: TimeUnit) => (chunk: Chunk) => int64sToMilliseconds(direct(chunk) as BigInt64Array, unit);
  switch (type.typeId) {
    case TypeId.float:
      return type.precision === HALF_PRECISION ? undefined : direct;
    case TypeId.int:
      if (type.bitWidth < 64) return direct;
      return (chunk) => wideIntegers(chunk, 2, 0, chunk.values[Symbol.toStringTag] === 'BigInt64Array');
    case TypeId.decimal:
      return (chunk) => wideIntegers(chunk, type.bitWidth / 32, type.scale, true);
    case TypeId.timestamp:
      return instants(UNITS[type.unit]);
    case TypeId.date:
      return type.unit ? instants('ms') : (chunk) => Float64Array.from(direct(chunk) as Int32Array, (day) => day * DAY);
    case TypeId.dictionary: {
      // Chunks mostly share one.
      let [source, entries]: [ArrowVector?, ArrayLike<unknown>?] = [];
      return ({ dictionary, values, length }) => {
        if (dictionary !== source || !entries) [source, entries] = [dictionary, elementsOf(dictionary)];
        const elements = new Array<unknown>(length);
        for (let i = 0; i < length; i++) elements[i] = entries[Number(values[i])];
        return elements;
      };
    }
    case TypeId.runEndEncoded:
      throw typeError('WINDROW_INVALID_ARGUMENT', 'A run-end encoded Arrow column is not read. Write it unencoded.');
    default:
      return undefined;
  }
}

function joined(parts: readonly ArrayLike<unknown>[], chunks: readonly Chunk[], length: number): ArrayLike<unknown> {
  const isDense = parts.every((part, i) => ArrayBuffer.isView(part) && chunks[i].nullCount === 0);
  if (parts.length === 1 && chunks[0].nullCount === 0) return parts[0];
  const elements = isDense ? new Float64Array(length) : new Array<unknown>(length);
  let start = 0;
  parts.forEach((part, index) => {
    if (isDense) (elements as Float64Array).set(part as Float64Array, start);
    else {
      const { nullCount, validity, nullBitmap, offset = 0 } = chunks[index];
      const bits = nullCount > 0 ? (validity ?? nullBitmap) : undefined;
      for (let i = 0, bit = offset; i < part.length; i++, bit++) {
        (elements as unknown[])[start + i] = !bits || bits[bit >> 3] & (1 << (bit & 7)) ? part[i] : undefined;
      }
    }
    start += part.length;
  });
  return elements;
}

/** The columns that were made from timestamps or dates, and whether they had a zone. */
const hasZone = new WeakMap<object, boolean>();

/** Whether `elementsOf` made this column from timestamps or dates, which no `timeUnit` applies to. */
export function isInMilliseconds(column: ArrayLike<unknown>): boolean {
  return hasZone.has(column);
}

/** Whether it made it from dates or timestamps with no zone, which are what a wall clock showed. */
export function isWallTime(column: ArrayLike<unknown>): boolean {
  return hasZone.get(column) === false;
}

/** An array, with `undefined` for null, or a typed array, which may share the vector's memory. */
export function elementsOf(vector: ArrowVector): ArrayLike<unknown> {
  const type = vector.type as Type;
  const read = readerOf(type);
  if (!read) return Array.from(vector, (element) => element ?? undefined);
  const chunks = (vector.data as Chunk[]).filter((chunk) => chunk.length > 0);
  const elements = joined(chunks.map(read), chunks, vector.length);
  const { typeId, timezone } = type.typeId === TypeId.dictionary ? type.dictionary : type;
  if (typeId === TypeId.timestamp || typeId === TypeId.date) hasZone.set(elements, Boolean(timezone));
  return elements;
}
