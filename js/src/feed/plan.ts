import { show, typeError } from '../errors.js';
import { checkOptions, parseChoice, type Options } from '../input/options.js';
import { TIME_UNITS } from '../input/time.js';
import { parseDecimal, parseItem } from '../input/value.js';
import { INTAKE, type Intake } from '../intake.js';
import { optionalFunction, type AtOnce, type OnFailure } from './callbacks.js';
import { fieldReader, type Reader } from './field.js';
import { checkExact, checkKeyFits, parseKeyOption, scopeReader } from './keys.js';
import { Route, type Filter, type Reading } from './route.js';
import { customIntake, isTarget, Outlet, type Pushable } from './target.js';

const MAPPING = ['key', 'value', 'y', 'filter'];

type Mapping = Pick<Reading, 'key' | 'value' | 'y' | 'filter'>;

function parseMapping(input: Options, prefix: string, atOnce: AtOnce): Mapping {
  const { key, value, y, filter } = atOnce(input, MAPPING);
  fieldReader(value, `${prefix}value`);
  fieldReader(y, `${prefix}y`);
  const name = `${prefix}filter`;
  return {
    key: parseKeyOption(key, `${prefix}key`, atOnce),
    value,
    y,
    filter: optionalFunction<Filter>({ [name]: filter }, name),
  };
}

function parseEntry(input: unknown, name: string, atOnce: AtOnce): Partial<Mapping> & { target: Pushable } {
  if (isTarget(input)) return { target: input };
  if (typeof input === 'object' && input !== null && 'target' in input && isTarget(input.target)) {
    const entry = checkOptions(input, ['target', ...MAPPING], name);
    return { target: input.target, ...parseMapping(entry, `${name}.`, atOnce) };
  }
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${name} must be a window, a history or { target, key, value, y, filter }; got ${show(input)}.`,
  );
}

const untouched = (value: unknown): unknown => value ?? null;
const exactItem = (value: unknown): unknown => parseItem(checkExact(value, 'item'));

function parserFor(intake: Intake | undefined): Reading['parse'] {
  if (!intake) return untouched;
  if (!intake.items) return parseDecimal;
  return intake.onlyCounts ? parseItem : exactItem;
}

function sameReading(a: Reading, b: Reading): boolean {
  return (Object.keys(a) as (keyof Reading)[]).every((name) =>
    name === 'dimensions' ? JSON.stringify(a[name]) === JSON.stringify(b[name]) : a[name] === b[name],
  );
}

/** One field cannot hold both a plain key and an object of dimensions. */
function checkKeysAgree(routes: readonly Route[]): void {
  for (const { reading, outlets } of routes) {
    if (!reading.dimensions || typeof reading.key !== 'string') continue;
    const plain = routes.find((other) => other.reading.key === reading.key && !other.reading.dimensions);
    if (!plain) continue;
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `into[${outlets[0].index}] has dimensions and into[${plain.outlets[0].index}] has none, so they cannot share ` +
        `the key ${show(reading.key)}. Give one of them its own: { target, key }.`,
    );
  }
}

export interface Plan {
  routes: Route[];
  /** The feed's own, which comes before any target's. */
  filter: Filter | undefined;
  /** Ids are compared only where this is the same. */
  idScope: Reader | undefined;
}

/** Works out how records reach `options.into`. */
export function planRoutes(options: Options, atOnce: AtOnce, onRejected: OnFailure): Plan {
  const shared = parseMapping(options, '', atOnce);
  const { time } = atOnce(options, ['time']);
  const timeUnit = options.timeUnit === undefined ? undefined : parseChoice(options.timeUnit, 'timeUnit', TIME_UNITS);
  const entries: readonly unknown[] = Array.isArray(options.into) ? options.into : [options.into];
  if (options.into === undefined || entries.length === 0) {
    throw typeError('WINDROW_INVALID_OPTION', 'into must list the windows or histories to feed, like into: [window].');
  }
  const routes: Route[] = [];
  entries.forEach((input, index) => {
    const name = `into[${index}]`;
    const entry = parseEntry(input, name, atOnce);
    const { target, key = shared.key, value = shared.value, y = shared.y, filter } = entry;
    const own = target[INTAKE];
    const intake = own ?? customIntake(target, onRejected);
    const { keyed, dimensions, pairs, zone } = intake;
    if (keyed) checkKeyFits(key, entry.key !== undefined, dimensions, name);
    if (pairs && y === undefined) {
      throw typeError('WINDROW_INVALID_OPTION', `${name} has statistics of pairs: set y to the second field.`);
    }
    const reading: Reading = {
      key: keyed ? key : undefined,
      dimensions,
      value,
      y: pairs ? y : undefined,
      time,
      filter,
      parse: parserFor(own),
      timeUnit: timeUnit ?? intake.timeUnit,
      zone,
      passesMissing: intake.holdsValues ?? false,
    };
    let route = routes.find((other) => sameReading(other.reading, reading));
    if (!route) routes.push((route = new Route(reading, timeUnit)));
    route.outlets.push(new Outlet(index, target, intake));
  });
  checkKeysAgree(routes);

  const keyed = routes.filter(({ outlets }) => outlets[0].intake.keyed).map(({ reading }) => reading);
  const scoping = shared.key === undefined ? keyed[0] : keyed.find(({ key }) => key === shared.key);
  return { routes, filter: shared.filter, idScope: scopeReader(shared.key ?? scoping?.key, scoping?.dimensions) };
}
