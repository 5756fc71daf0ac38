import { Cube } from 'windrow';
import { WINDOWS, type AlertNews, type LiveChoice, type MeasuresView } from '../protocol';
import type { Measuring, Source } from '../sources/source';
import { dimensionAt, sharedOptions, whereOf, type Dimension } from './cubes';

const MOST_ROWS = 8;
const MOST_CHANGES = 5;
/** As a measure, an alert's condition may use any statistic, and not only those that are shown. */
const CONDITION = 'alertWhen';

/** Puts a cube's error in the words of the form. */
export const inFormWords = (message: string): string =>
  message.replace(`The measure "${CONDITION}"`, 'Alert when').replace(', or list it in missing', '');

/** The measures and the alert of the form. They have a cube to themselves, so a row that they refuse costs only them. */
export class Measures {
  readonly cube;
  private readonly by: Dimension[];
  private readonly changes: AlertNews[] = [];

  constructor(
    private readonly source: Source,
    private readonly measuring: Measuring,
  ) {
    const { measures, alert } = measuring;
    const by = (this.by = measuring.by.map(dimensionAt));
    this.cube = new Cube({
      ...sharedOptions(source.shape),
      tiers: { '1s': '310s' },
      clock: source.view.isShop ? 'event' : 'live',
      accuracy: source.view.accuracy,
      measures: { ...measures, ...(alert && { [CONDITION]: alert.when }) } as Record<string, string>,
      alerts: alert && { alert: { by, when: CONDITION, last: alert.over } },
      onAlert: alert && this.hear,
    });
  }

  view({ where, window }: LiveChoice, until: number): MeasuresView {
    const { cube, by, changes, measuring } = this;
    const to = Math.floor(until / 1000) * 1000;
    if (cube.now > -Infinity) cube.advance(to);
    const measures = Object.keys(measuring.measures);
    const orderBy = measures
      .filter((name) => !/histogram|topK/.test(measuring.measures[name]))
      .map((name) => `-${name}`);
    const range = { from: to - WINDOWS[window].duration, to };
    const firing = cube
      .alerts()
      .flatMap(({ key, state }) => (state === 'firing' ? JSON.stringify(this.keyOf(key)) : []));
    const rows = cube
      .rows({ by, where: whereOf(where), ...range, measures, orderBy: orderBy.slice(0, 1), limit: MOST_ROWS })
      .map((row) => {
        const key = this.keyOf(row);
        const values = measures.map((name) => row[name] as number | number[] | null);
        return { key, values, isFiring: firing.includes(JSON.stringify(key)) };
      });
    return {
      dimensions: measuring.by.map((i) => this.source.view.dimensions[i].label),
      measures,
      rows,
      alert: measuring.alert ? { ...measuring.alert, firing: firing.length, changes } : null,
    };
  }

  private readonly hear = ({ state, key, time }: Omit<AlertNews, 'key'> & { key: object }): void => {
    this.changes.unshift({ state, key: this.keyOf(key), time });
    this.changes.splice(MOST_CHANGES);
  };

  private keyOf(row: Partial<Record<Dimension, unknown>>): string[] {
    return this.by.map((name) => String(row[name] ?? ''));
  }
}
