import { show, typeError } from '../errors.js';
import { checkOptions, parseChoice, type Options } from '../input/options.js';
import { TIME_UNITS } from '../input/time.js';
import { INTAKE, type Intake } from '../intake.js';
import { optionalFunction, type AtOnce } from './callbacks.js';
import { checkKeyFits, isFieldMap, KeyReader, parseKeyOption } from './keys.js';
import type { Scope } from './recent-ids.js';
import type { Reporter } from './reporter.js';
import { Route, type Filter, type Reading } from './route.js';
import { parseField, type Row } from './row.js';
import { customIntake, isTarget, Outlet, type Pushable } from './target.js';
import type { Unmatched } from './unmatched.js';

const MAPPING = ['key', 'value', 'y', 'filter'];

type Mapping = Pick<Reading, 'key' | 'value' | 'y' | 'filter'>;

function parseMapping(input: Options, prefix: string, atOnce: AtOnce): Mapping {
  const { key, value, y, filter } = atOnce(input, MAPPING);
  parseField(value, `${prefix}value`);
  parseField(y, `${prefix}y`);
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

function takenBy(intake: Intake | undefined): Reading['takes'] {
  if (!intake) return 'anything';
  if (!intake.items) return 'numbers';
  return intake.onlyCounts ? 'counted items' : 'items';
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
  idScope: (root: Scope) => Scope;
}

/** What the routes of one feed share. */
export interface Shared {
  row: Row;
  reporter: Reporter;
  unmatched: Unmatched;
}

function scopeOf(row: Row, key: unknown, targetDimensions: readonly string[] | undefined): Plan['idScope'] {
  const dimensions = isFieldMap(key) ? Object.keys(key) : targetDimensions;
  if (key === undefined && !dimensions) return (root) => root;
  const reader = new KeyReader(row, key, dimensions);
  if (!dimensions) return (root) => root.within(row.get(reader.fields[0]));
  return (root) => reader.parts().reduce((scope: Scope, part) => scope.within(part), root);
}

/** Works out how records reach `options.into`. */
export function planRoutes(options: Options, atOnce: AtOnce, { row, reporter, unmatched }: Shared): Plan {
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
    const intake = own ?? customIntake(target, reporter.callbackFailed);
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
      takes: takenBy(own),
      timeUnit: timeUnit ?? intake.timeUnit,
      zone,
      passesMissing: intake.holdsValues ?? false,
    };
    let route = routes.find((other) => sameReading(other.reading, reading));
    if (!route) routes.push((route = new Route(reading, timeUnit, row, unmatched)));
    route.outlets.push(new Outlet(index, target, intake));
  });
  checkKeysAgree(routes);

  const keyed = routes.filter(({ outlets }) => outlets[0].intake.keyed).map(({ reading }) => reading);
  const scoping = shared.key === undefined ? keyed[0] : keyed.find(({ key }) => key === shared.key);
  if (shared.filter || routes.some(({ reading }) => reading.filter)) row.needsObjects = true;
  const idScope =
    options.id === undefined ? (root: Scope) => root : scopeOf(row, shared.key ?? scoping?.key, scoping?.dimensions);
  return { routes, filter: shared.filter, idScope };
}
