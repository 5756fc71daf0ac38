// The state of a cube's alerts, to and from a snapshot.
import type { Options } from '../../input/options.js';
import { damaged } from '../../snapshot/envelope.js';
import type { DimensionText } from '../dimension-text.js';
import type { CubeStream } from '../schema.js';
import type { AlertChange } from '../types.js';
import type { Alerts } from './alerts.js';

type Entries = [name: string, value: unknown][];

interface StoredAlerts {
  passed: number;
  active: [alert: string, group: DimensionText[], isFiring: boolean, since: number][];
  heard: [key: DimensionText[], newest: number][];
  /** Objects are lists of entries, since a header takes some objects for numbers. */
  untold: [alert: string, state: AlertChange['state'], key: Entries, time: number, row: Entries | null][];
}

const valuesOf = (id: string): DimensionText[] => JSON.parse(id) as DimensionText[];

export function saveAlerts(alerts: Alerts): StoredAlerts {
  return {
    passed: alerts.passed,
    active: alerts.all.flatMap(({ name, active }) =>
      Array.from(active, ([id, { isFiring, since }]): StoredAlerts['active'][0] => [
        name,
        valuesOf(id),
        isFiring,
        since,
      ]),
    ),
    heard: Array.from(alerts.heard(), ([id, newest]) => [valuesOf(id), newest]),
    untold: Array.from(alerts.untold, ({ alert, state, key, time, row }) => [
      alert,
      state,
      Object.entries(key),
      time,
      row && Object.entries(row),
    ]),
  };
}

function expect(isPossible: boolean): void {
  if (!isPossible) throw damaged('the state of its alerts is not a possible one.');
}

const isListOfLists = (list: unknown): boolean => Array.isArray(list) && list.every(Array.isArray);

function idOfValues(values: unknown, names: readonly string[]): string {
  const isText = (it: unknown): boolean => it === null || typeof it === 'string';
  expect(Array.isArray(values) && values.length === names.length && values.every(isText));
  return JSON.stringify(values);
}

/**
 * `state` comes from a header and may be anything, as may `before`, the alerts that it was the state of. An alert that
 * has changed since, but has the same groups, stays firing until a look resolves it.
 */
export function loadAlerts(stream: CubeStream, alerts: Alerts, state: unknown, before: unknown): void {
  const { passed = -Infinity, active = [], heard = [], untold = [] } = (state ?? {}) as Partial<StoredAlerts>;
  expect([active, heard, untold].every(isListOfLists));
  expect(typeof passed === 'number' && (passed === -Infinity || Math.abs(passed) <= stream.config.timeLimit));
  alerts.passed = passed;
  const agree = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
  for (const alert of alerts.all) {
    const { by, stored } = alert.rule;
    const earlier = (before as Record<string, Options | undefined> | undefined)?.[alert.name];
    if (!agree(earlier?.by, by)) continue;
    const isUnchanged = agree(earlier, stored);
    for (const [name, group, isFiring, since] of active) {
      if (name !== alert.name || !(isFiring || isUnchanged)) continue;
      expect(Number.isFinite(since) && typeof isFiring === 'boolean');
      alert.active.set(idOfValues(group, by), { isFiring, since, heldAt: NaN });
    }
  }
  expect(heard.every(([, newest]) => Number.isFinite(newest)));
  const names = stream.config.dimensions ?? [];
  alerts.hearAll(stream, new Map(heard.map(([key, newest]) => [idOfValues(key, names), newest])));
  expect(untold.every(([, , key, , row]) => isListOfLists(key) && isListOfLists(row ?? [])));
  for (const [alert, state, key, time, row] of untold) {
    alerts.tell({
      alert,
      state,
      key: Object.fromEntries(key),
      time,
      row: row && Object.fromEntries(row),
    } as AlertChange);
  }
  alerts.setTimer();
}
