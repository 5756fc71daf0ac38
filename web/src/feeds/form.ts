// What the text in the form's fields means.

/** The form for a feed of the user's own. Blank means not set. */
export const BLANK_FORM = {
  name: '',
  address: '',
  subscribe: '',
  ping: '',
  records: '',
  only: '',
  key: '',
  group: '',
  value: '',
  distinct: '',
  time: '',
  timeUnit: 'ms',
  id: '',
  measures: '',
  alert: '',
  alertOver: '1m',
  keepTokens: '',
};

export type OwnFeed = typeof BLANK_FORM;

export const trimmed = (typed: Partial<OwnFeed>): OwnFeed =>
  Object.fromEntries(Object.entries({ ...BLANK_FORM, ...typed }).map(([name, text]) => [name, text.trim()])) as OwnFeed;

/** Fields have names like `BTC/USD` and `user-agent`, so those operators count only between spaces. */
export const isFormula = (text: string): boolean => /[()*<>!?&|=]|\s[-+/%]\s|^-/.test(text);

/** `name = formula`, or a formula or path that is then its own name. */
export function parseNamed(item: string): [name: string, formula: string] {
  const [, name = item, formula = item] = /^(\w+)\s*=(?!=)\s*(.+)$/s.exec(item) ?? [];
  return [name, formula];
}

/** Items are parted by lines, and by commas outside brackets and quotes. */
export function parseList(text: string): [name: string, formula: string][] {
  const items = [''];
  let depth = 0;
  for (const piece of text.match(/'[^'\n]*'|"[^"\n]*"|./gs) ?? []) {
    if (piece === '(' || piece === '[') depth++;
    if (piece === ')' || piece === ']') depth--;
    if (depth <= 0 && (piece === ',' || piece === '\n')) items.push('');
    else items[items.length - 1] += piece;
  }
  return items.flatMap((item) => (item.trim() ? [parseNamed(item.trim())] : []));
}

/** The Key comes first, even if it is blank. */
export const dimensionsOf = ({ key, group }: OwnFeed): [name: string, formula: string][] => [
  parseNamed(key),
  ...parseList(group),
];

/** The boxes that take a path or a formula, by their labels. */
export const fieldsOf = (form: OwnFeed): [label: string, text: string][] => [
  ['Value', form.value],
  ...dimensionsOf(form).map(([, text], i): [string, string] => [i === 0 ? 'Key' : 'More dimensions', text]),
  ['Distinct', form.distinct],
];

/** One message, which may be indented JSON, or a message on each line. */
export function parseMessages(text: string): string[] {
  try {
    JSON.parse(text);
    return [text];
  } catch {
    return text.split(/\s*\n\s*/).filter(Boolean);
  }
}

export function parseAddress(address: string): URL {
  try {
    if (/^wss?:\/\/./i.test(address)) return new URL(address);
  } catch {
    // The message below serves both.
  }
  throw new Error('The address must be like wss://example.com/trades or ws://localhost:8080.');
}
