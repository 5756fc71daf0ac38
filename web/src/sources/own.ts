import { Cube } from 'windrow';
import { dimensionsOf, fieldsOf, isFormula, parseAddress, parseList, parseMessages, type OwnFeed } from '../feeds/form';
import { dimensionAt } from '../views/cubes';
import type { Wire } from '../views/wire';
import { Advice, toMilliseconds } from './advice';
import { pathReader } from './paths';
import type { Measuring, Row, Shape, Source } from './source';

/** Each dimension has at most this many values, and then OTHERS: memory is bounded, and every filter stays exact. */
const MOST_VALUES = 500;
const OTHERS = '(others)';
/** Nothing has run for this long only if the machine slept. */
const ASLEEP = 60_000;

const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === '';

/** `path=text`, where the path is looked for in the record and then in its frame. Anything else is a formula. */
function parseCondition(only: string): { passes?: (record: Row, frame: Row) => boolean; formula?: string } {
  const [, path, text] = /^([^=]+?)\s*=+\s*(.*)$/s.exec(only) ?? [];
  if (!path || isFormula(path) || /^['"]|&&|\|\|/.test(text)) return only ? { formula: only } : {};
  const read = pathReader(path);
  const isText = (found: unknown): boolean => String(found) === text || found === Number(text || NaN);
  return { passes: (record, frame) => isText(read(record) ?? read(frame)) };
}

/** What a path of the form finds is copied to a field that starts with `$`. A formula is the cubes' to work out. */
export function shapeOf(form: OwnFeed): Shape {
  const source = (text: string, copy: string): string => (isFormula(text) ? text : `field('${copy}')`);
  const value = source(form.value, '$value');
  const conditions = [parseCondition(form.only).formula, isFormula(form.value) && `(${value}) != null`].filter(Boolean);
  return {
    time: '$time',
    dimensions: dimensionsOf(form).map(([, text], i) => source(text, `$${i}`)),
    filter: conditions.map((condition) => `(${condition})`).join(' && ') || undefined,
    value,
    price: value,
    item: source(form.distinct, '$item'),
  };
}

/** The cubes know the formulas by other names, and inside longer ones, so each is tried alone for its error. */
function checkFormulas(form: OwnFeed): void {
  for (const [label, formula] of [...fieldsOf(form), ['Only where', parseCondition(form.only).formula ?? '']]) {
    if (!isFormula(formula)) continue;
    try {
      new Cube({ size: 1, dimensions: { tried: formula }, measures: { events: 'count()' } }).dispose();
    } catch (error) {
      throw new Error((error as Error).message.replace('The dimension "tried"', label), { cause: error });
    }
  }
}

function measuringOf(form: OwnFeed): Measuring | undefined {
  const measures = parseList(form.measures);
  const twice = measures.find(([name], i) => measures.findIndex(([other]) => other === name) < i);
  if (twice) throw new Error(`Two measures are called “${twice[0]}”.`);
  if (measures.length === 0 && !form.alert) return undefined;
  return {
    measures: Object.fromEntries(measures.length > 0 ? measures : [['events', 'count()']]),
    by: dimensionsOf(form).flatMap(([name], i) => (name ? i : [])),
    alert: form.alert ? { when: form.alert, over: form.alertOver } : undefined,
  };
}

/** With a blank address, it only shows what was saved. */
export function ownSource(form: OwnFeed, wire: Wire): Source {
  checkFormulas(form);
  const readerOf = (text: string) => (text && !isFormula(text) ? pathReader(text) : undefined);
  const dimensions = dimensionsOf(form);
  const dimensionReaders = dimensions.map(([, text]) => readerOf(text));
  const [valueOf, itemOf, timeOf] = [form.value, form.distinct, form.time].map(readerOf);
  const { passes } = parseCondition(form.only);
  const advice = new Advice(form, passes !== undefined);
  let known = dimensions.map(() => new Set<string>());

  function bounded(value: unknown, dimension: number): unknown {
    if (isAbsent(value)) return value;
    const [values, text] = [known[dimension], typeof value === 'object' ? JSON.stringify(value) : String(value)];
    if (values.size < MOST_VALUES) values.add(text);
    if (values.has(text)) return text;
    const what = dimension === 0 ? 'Keys' : `Values of ${dimensions[dimension][0]}`;
    wire.tally('grouped', `${what} past the first ${MOST_VALUES} count together, as “${OTHERS}”`);
    return OTHERS;
  }

  return {
    view: {
      title: form.name || parseAddress(form.address).host,
      isShop: false,
      hasValue: form.value !== '',
      hasDistinct: form.distinct !== '',
      dimensions: dimensions.map(([name], i) => ({ label: name || 'Key', plural: i === 0 ? 'keys' : 'groups' })),
      // Prices differ by far less than the default 1%.
      accuracy: 0.0001,
    },
    shape: shapeOf(form),
    measuring: measuringOf(form),
    options: {
      subscribe: parseMessages(form.subscribe),
      ping: form.ping ? { message: form.ping, every: '20s' } : undefined,
      records: form.records || undefined,
      onMessage: (frame) => advice.seeFrame(frame),
      // Ids are told apart by the dimensions, since exchanges number each symbol's trades by themselves. Reading those
      // also keeps every digit of a long number in them, so there is an id even if the form has none.
      id: form.id || '$none',
      key: Object.fromEntries(dimensions.map(([, text], i) => [dimensionAt(i), dimensionReaders[i] ? text : '$none'])),
    },
    accept(record, frame) {
      if (typeof record !== 'object') return 'no-value';
      if (passes && !passes(record, frame)) return 'filtered';
      advice.seeRecord(record);
      const values = dimensionReaders.map((read) => read?.(record));
      const value = valueOf ? valueOf(record) : 1;
      const time = timeOf ? timeOf(record) : Date.now();
      // Where records are only counted, one without its key or its time is an acknowledgment.
      const lacksKey = dimensionReaders[0] && isAbsent(values[0]);
      if (isAbsent(value) || (!valueOf && (lacksKey || isAbsent(time)))) return 'no-value';
      // With no path to find, any frame counts, a refusal too.
      if (valueOf || timeOf || dimensionReaders[0] || form.records) advice.seeEvent();
      record.$item = itemOf?.(record);
      record.$value = value;
      record.$time = timeOf ? toMilliseconds(time, form.timeUnit) : time;
      values.forEach((found, i) => (record[`$${i}`] = bounded(found, i)));
    },
    join(hearing, keys) {
      known = dimensions.map((_, i) => new Set(keys[i]?.filter((key) => key !== '' && key !== OTHERS)));
      hearing.isHeard = false;
    },
    track(hearing, isOpen) {
      const [from, now] = [hearing.heardUntil, Date.now()];
      const hasHeard = hearing.isHeard && now - from < ASLEEP;
      if (isOpen && !hasHeard && from > -Infinity) hearing.gaps.push({ from, to: now });
      if (isOpen || hasHeard) hearing.heardUntil = now;
      hearing.isHeard = isOpen;
    },
    advice: () => advice.view(),
    explain(message, record) {
      if (isFormula(form.value) && !parseCondition(form.only).formula) message = message.replace(/^filter/, 'Value');
      if (message.includes('$value'))
        return `value '${form.value}': ${JSON.stringify(valueOf?.(record))?.slice(0, 60)} is not a number.`;
      const paths: Record<string, string> = { time: form.time, item: form.distinct };
      return message.replace(/\$(time|item|\d+)/g, (copy, name) => paths[name] ?? dimensions[name]?.[1] ?? copy);
    },
  };
}
