import { parseStatistic, statisticName } from '../cube/statistics.js';
import type { Description } from '../description.js';
import { Formula } from '../formula/parse.js';
import type { Key } from '../index.js';
import { measureName } from './names.js';
import { type Metric, partNamesOf, type Slice, type Source } from './source.js';

type Row = Readonly<Record<string, unknown>>;
type Measures = Readonly<Record<string, string>>;

interface Members {
  rows(question: object): Row[];
  total(question: object): Row;
}

/** Nothing, for a measure that is more than one statistic. */
function statisticOf(measure: string, measures: Measures): Pick<Metric, 'stat' | 'buckets'> {
  const formula = new Formula(measures[measure], measure);
  const { root } = formula;
  if (root.kind === 'name') return statisticOf(root.path.text, measures);
  if (root.kind !== 'call' || statisticName(root.name) === undefined) return {};
  const { name, buckets } = parseStatistic(root, formula);
  return { stat: name, buckets };
}

export function cubeSource(input: unknown, description: Description, name: string, slice: Slice): Source {
  const cube = input as Members;
  const measures = description.options.measures as Measures;
  const partNames = partNamesOf(description.dimensions ?? [], slice);
  return {
    metrics: Object.keys(measures).map((it) => ({
      name: measureName(name, it),
      result: it,
      ...statisticOf(it, measures),
    })),
    partNames,
    read(last) {
      const { by, where } = slice;
      // With no labels, a count of 0 is still a series.
      const rows = partNames.length > 0 ? cube.rows({ by, where, last }) : [cube.total({ where, last })];
      return rows.map((results) => ({ parts: partNames.map((part) => results[part] as Key | null), results }));
    },
  };
}
