// Random formulas as trees, and a plain interpreter of them. A missing value is null.

const ARITHMETIC = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0 ? NaN : a / b),
  '%': (a, b) => a % b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  negate: (a) => -a,
  square: (a) => a * a,
  least: Math.min,
  greatest: Math.max,
  ...Object.fromEntries(['abs', 'sqrt', 'floor', 'ceil', 'round'].map((name) => [name, Math[name]])),
};
const UNARY = ['negate', 'square', '!', 'abs', 'sqrt', 'floor', 'ceil', 'round'];
const LEVELS = [['?'], ['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%'], ['square']];
const OPS = [...new Set([...Object.keys(ARITHMETIC), ...LEVELS.flat(), '!', 'coalesce'])];

/** Quoted text goes only where a formula may have it. */
function randomTree(random, names, depth, texts = [], takesText = false) {
  if (depth === 0 || random() < 0.15) {
    if (random() < 0.6) return { name: random.pick(names) };
    return { value: random.pick([0, 1, 2, 0.5, 7, true, false, null, ...(takesText ? texts : [])]) };
  }
  const op = random.pick(OPS);
  const count = UNARY.includes(op) ? 1 : op === '?' ? 3 : 2;
  const isCompared = (i) => ['==', '!=', '!'].includes(op) || (i === 0 && (op === '?' || op === '&&'));
  const arg = (_, i) => randomTree(random, names, depth - 1, texts, isCompared(i) || (takesText && !ARITHMETIC[op]));
  return { op, args: Array.from({ length: count }, arg) };
}

/** With only the brackets that JavaScript needs, so that precedence is tested too. */
function print({ name, value, op, args }, least = 0) {
  if (!op) return name ?? JSON.stringify(value);
  const level = LEVELS.findIndex((ops) => ops.includes(op));
  const wrap = (text, own) => (own < least ? `(${text})` : text);
  if (op === '!' || op === 'negate') return wrap(`${op === '!' ? '!' : '-'} ${print(args[0], 8)}`, 8);
  if (level < 0) return `${op}(${args.map((arg) => print(arg)).join(', ')})`;
  if (op === 'square') return wrap(`${print(args[0], 9)} ** 2`, level);
  if (op === '?') return wrap(`${print(args[0], 1)} ? ${print(args[1])} : ${print(args[2])}`, level);
  return wrap(`${print(args[0], level === 4 ? 5 : level)} ${op} ${print(args[1], level + 1)}`, level);
}

class TextInArithmetic extends Error {}

function asNumber(value) {
  if (typeof value === 'string') throw new TextInArithmetic(value);
  return value;
}

function valueOf(raw) {
  if (raw === undefined || raw === null || String(raw).trim() === '' || Number.isNaN(raw)) return null;
  return Number.isNaN(Number(raw)) ? raw : Number(raw);
}

/** A number, text or null. `read` gives the raw value of a name. */
function interpret({ name, value, op, args }, read) {
  if (!op) return valueOf(name ? read(name) : value);
  const at = (i) => interpret(args[i], read);
  if (op === '!') return at(0) ? 0 : 1;
  if (op === '?') return at(0) ? at(1) : at(2);
  if (op === '&&') return at(0) ? (at(1) ?? 0) : 0;
  if (op === '||') return at(0) || (at(1) ?? 0);
  if (op === 'coalesce') return at(0) ?? at(1);
  const values = args.map((_, i) => at(i));
  if (op === '==' || op === '!=') {
    if (values.includes(null) && !args.some((arg) => arg.value === null)) return null;
    return Number((values[0] === values[1]) === (op === '=='));
  }
  return values.map(asNumber).includes(null) ? null : valueOf(ARITHMETIC[op](...values));
}

/** What `work` gives, or `'refused'`. */
function orRefused(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof TextInArithmetic || error.code === 'WINDROW_INVALID_VALUE') return 'refused';
    throw error;
  }
}

module.exports = { asNumber, interpret, orRefused, print, randomTree };
