import { show, typeError } from '../errors.js';
import { checkOptions, parseChoice, type Options } from '../input/options.js';
import { TIME_UNITS } from '../input/time.js';
import { INTAKE, type Intake } from '../intake.js';
import type { AtOnce } from './callbacks.js';
import { CubeRoute } from './cube-route.js';
import { type Filter, parseFilter } from './filter.js';
import { checkKeyFits, isFieldMap, KeyReader, parseKeyOption } from './keys.js';
import type { Scope } from './recent-ids.js';
import type { Reporter } from './reporter.js';
import { Route, type Reading } from './route.js';
import { type Field, parseField, type Row } from './row.js';
import { customIntake, isTarget, Outlet, type Pushable } from './target.js';
import type { Unmatched } from './unmatched.js';

const MAPPING = ['key', 'value', 'y', 'filter'];

type Mapping = Pick<Reading, 'key' | 'value' | 'y' | 'filter'>;
type Entry = Partial<Mapping> & { target: Pushable };

function parseMapping(input: Options, prefix: string, atOnce: AtOnce, shared: Shared): Mapping {
  const { key, value, y, filter } = atOnce(input, MAPPING);
  parseField(value, `${prefix}value`);
  parseField(y, `${prefix}y`);
  return {
    key: parseKeyOption(key, `${prefix}key`, atOnce),
    value,
    y,
    filter: parseFilter(filter, `${prefix}filter`, shared),
  };
}

function parseEntry(input: unknown, name: string, atOnce: AtOnce, shared: Shared): Entry {
  if (isTarget(input)) return { target: input };
  if (typeof input === 'object' && input !== null && 'target' in input && isTarget(input.target)) {
    const entry = checkOptions(input, ['target', ...MAPPING], name);
    return { target: input.target, ...parseMapping(entry, `${name}.`, atOnce, shared) };
  }
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${name} must be a window, a history, a cube or { target, key, value, y, filter }; got ${show(input)}.`,
  );
}

function refuseForCubes(option: string | undefined): void {
  if (!option) return;
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `A cube names its own fields, so nothing would read ${option}. Leave it out.`,
  );
}

function takenBy(intake: Intake | undefined): Reading['takes'] {
  if (!intake) return 'anything';
  if (!intake.items) return intake.takesReadings ? 'readings' : 'numbers';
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
  cubes: CubeRoute[];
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

function scopeOfFields(row: Row, fields: readonly Field[], asPart = (found: unknown) => found): Plan['idScope'] {
  return (root) => {
    let scope = root;
    for (let i = 0; i < fields.length; i++) scope = scope.within(asPart(row.get(fields[i])));
    return scope;
  };
}

/** To a cube, `1001` and `'1001'` are one key. */
function asDimension(found: unknown): unknown {
  if (typeof found === 'string') return found === '' ? null : found;
  return typeof found === 'number' || typeof found === 'boolean' ? String(found) : found;
}

/** Senders number each key's events apart. The key is the feed's, or else a keyed target's, or else the cubes'. */
function scopeOf(row: Row, feedKey: unknown, routes: readonly Route[], cubes: readonly CubeRoute[]): Plan['idScope'] {
  const keyed = routes.filter(({ outlets }) => outlets[0].intake.keyed).map(({ reading }) => reading);
  const scoping = feedKey === undefined ? keyed[0] : keyed.find(({ key }) => key === feedKey);
  const key = feedKey ?? scoping?.key;
  const dimensions = isFieldMap(key) ? Object.keys(key) : scoping?.dimensions;
  if (key === undefined && !dimensions) {
    // In an order of their own, so that saved ids outlast a change in the order of the dimensions.
    const byPath = new Map(cubes.flatMap(({ keyFields }) => keyFields).map((field) => [field.path, field]));
    const fields = [...byPath.keys()].sort().map((path) => byPath.get(path) as Field);
    return scopeOfFields(row, fields, asDimension);
  }
  const reader = new KeyReader(row, key, dimensions);
  if (reader.fields.length > 0) return scopeOfFields(row, reader.fields);
  return (root) => reader.parts().reduce((scope: Scope, part) => scope.within(part), root);
}

/** Works out how records reach `options.into`. */
export function planRoutes(options: Options, atOnce: AtOnce, shared: Shared): Plan {
  const { row, reporter, unmatched } = shared;
  const common = parseMapping(options, '', atOnce, shared);
  const { time } = atOnce(options, ['time']);
  const timeUnit = options.timeUnit === undefined ? undefined : parseChoice(options.timeUnit, 'timeUnit', TIME_UNITS);
  const entries: readonly unknown[] = Array.isArray(options.into) ? options.into : [options.into];
  if (options.into === undefined || entries.length === 0) {
    throw typeError('WINDROW_INVALID_OPTION', 'into must list the windows or histories to feed, like into: [window].');
  }
  const [routes, cubes]: [Route[], CubeRoute[]] = [[], []];
  entries.forEach((input, index) => {
    const name = `into[${index}]`;
    const entry = parseEntry(input, name, atOnce, shared);
    const { target, key = common.key, value = common.value, y = common.y, filter } = entry;
    const own = target[INTAKE];
    if (own && 'fields' in own) {
      const ignored = (['key', 'value', 'y'] as const).find((option) => entry[option] !== undefined);
      refuseForCubes(ignored && `${name}.${ignored}`);
      cubes.push(new CubeRoute(new Outlet(index, target, own), filter, timeUnit, shared));
      return;
    }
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
  if (routes.length === 0) {
    refuseForCubes((['value', 'y'] as const).find((option) => common[option] !== undefined));
    if (time !== undefined && cubes.some((cube) => cube.time?.path !== time)) refuseForCubes("the feed's time");
  }
  const idScope = options.id === undefined ? scopeOfFields(row, []) : scopeOf(row, common.key, routes, cubes);
  return { routes, cubes, filter: common.filter, idScope };
}
