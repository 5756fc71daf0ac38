import { rangeError, show } from '../errors.js';

/** Tells apart series whose labels would otherwise be the same. */
export const TWIN = 'twin';

/** promtool keeps `_count` and `_sum` for metrics that are not gauges. */
const SUFFIXES: Readonly<Record<string, string>> = { count: 'values', sum: 'summed' };

/** Names the span, where `last` is a list. */
export const WINDOW = 'window';

/** Prometheus's labels for its histograms and summaries, and those that a scrape adds. */
const RESERVED_LABELS = ['le', 'quantile', 'job', 'instance', TWIN];

function snakeCase(name: string): string {
  return name
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .replaceAll(/\P{ASCII}/gu, (character) => `_u${character.codePointAt(0)?.toString(16)}_`)
    .replaceAll(/[\W_]+/g, '_')
    .replaceAll(/^_|_$/g, '')
    .toLowerCase();
}

export function metricName(name: string, stat: string): string {
  // Prometheus's histograms add `_bucket` to their name.
  if (stat === 'histogram') return name;
  return `${name}_${SUFFIXES[stat] ?? snakeCase(stat)}`;
}

export const measureName = (name: string, measure: string): string => `${name}_${snakeCase(measure)}`;

/** A valid label for each dimension. `taken` are the labels that spans and statistics add. */
export function labelNames(dimensions: readonly string[], taken: readonly string[]): string[] {
  const labels = dimensions
    .map(snakeCase)
    .map((label) => (/^[a-z]/.test(label) && ![...RESERVED_LABELS, ...taken].includes(label) ? label : `key_${label}`));
  labels.forEach((label, i) => {
    const first = labels.indexOf(label);
    if (first === i) return;
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `The dimensions ${show(dimensions[first])} and ${show(dimensions[i])} would both be the label ${label}. Rename one.`,
    );
  });
  return labels;
}
