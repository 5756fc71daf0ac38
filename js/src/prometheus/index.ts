import { register, type Registry, type RegistryContentType } from 'prom-client';
import { describe } from '../description.js';
import { isWindrowError, rangeError, show, typeError } from '../errors.js';
import type { Duration, Key, SlidingWindow } from '../index.js';
import { checkOptions } from '../input/options.js';
import { cubeSource } from './cube-source.js';
import { labelNames, WINDOW } from './names.js';
import { ownLabelsOf } from './samples.js';
import { ScrapedMetric } from './scraped.js';
import { Silence } from './silence.js';
import { type Metric, type Reading, type Source, statsSource } from './source.js';
import { parseSpans, type Span } from './spans.js';

/** A `Cube`, `SlidingWindow`, `KeyedWindow`, `TiltedHistory` or `KeyedHistory`. */
export type Exposable = Pick<SlidingWindow<'count'>, 'dropped' | 'snapshot'>;

export interface ExposeOptions {
  /** What each gauge's name begins with. */
  name: string;
  /** Default: the name. */
  help?: string;
  /** Default: prom-client's global one. */
  registry?: Registry<RegistryContentType>;
  /** The stretch up to `now` that is read; a list adds the label `window`. Default: all that the source holds. */
  last?: Duration | readonly Duration[];
  /** The dimensions that become labels. Keys that share them are taken together. Default: all. */
  by?: readonly string[];
  /** The keys that count, as in a question to the source. */
  where?: Readonly<Record<string, Key | null | readonly (Key | null)[] | undefined>> | string | KeyTest;
}

/** As a method, so that a function of any type of key fits. */
type KeyTest = { test(key: Key | Readonly<Record<string, Key>>): unknown }['test'];

function parseOptions(options: ExposeOptions): ExposeOptions & Required<Pick<ExposeOptions, 'help' | 'registry'>> {
  checkOptions(options, ['name', 'help', 'registry', 'last', 'by', 'where'], 'expose');
  const { name, help = name, registry = register, last, by, where } = options;
  const refusal = (message: string, got: unknown): Error =>
    typeError('WINDROW_INVALID_OPTION', `${message}; got ${show(got)}.`);
  if (typeof name !== 'string' || !/^[a-z_:][\w:]*$/i.test(name)) {
    throw refusal("name must be letters, digits and underscores, like 'request_seconds'", name);
  }
  if (typeof help !== 'string' || help === '') throw refusal('help must be some text', help);
  if (typeof registry?.registerMetric !== 'function') throw refusal("registry must be one of prom-client's", registry);
  return { name, help, registry, last, by, where };
}

function checkNames(metrics: readonly Metric[], registry: Registry<RegistryContentType>): void {
  const refusal = (message: string): Error => rangeError('WINDROW_INVALID_OPTION', message);
  const owners = new Map<string, string>();
  const series = metrics.flatMap((it) => (it.stat === 'histogram' ? [it, { ...it, name: `${it.name}_bucket` }] : it));
  for (const { name, result } of series) {
    if (registry.getSingleMetric(name)) throw refusal(`The registry already has ${name}. Choose another name.`);
    if (owners.has(name))
      throw refusal(`${show(owners.get(name))} and ${show(result)} would both be ${name}. Rename one.`);
    owners.set(name, result);
  }
}

/** Nothing once the source is disposed of, since an error would fail the scrape of every other metric too. */
function readSpans(source: Source, spans: readonly Span[], silence: Silence): Reading[] {
  const silent = silence.length;
  try {
    return spans.flatMap(({ last, length, label }) => {
      const readings = silent >= length ? [] : source.read(last);
      return label ? readings.map(({ parts, results }) => ({ parts: [...parts, label], results })) : readings;
    });
  } catch (error) {
    if (isWindrowError(error) && error.code === 'WINDROW_DISPOSED') return [];
    throw error;
  }
}

/** A registry asks each gauge in turn, with no pause. They share one reading, so that they agree. */
function shared(read: () => Reading[]): (metric: Metric) => readonly Reading[] {
  let scrape: { readings: Reading[]; served: Set<Metric> } | undefined;
  return (metric) => {
    if (!scrape || scrape.served.has(metric)) {
      scrape = { readings: read(), served: new Set() };
      queueMicrotask(() => (scrape = undefined));
    }
    scrape.served.add(metric);
    return scrape.readings;
  };
}

/** Publishes each statistic or measure as a gauge that is read at every scrape. Gives a function that removes them. */
export function expose(source: Exposable, options: ExposeOptions): () => void {
  const { name, help, registry, last, by, where } = parseOptions(options);
  const description = describe(source);
  if (!description) {
    throw typeError(
      'WINDROW_INVALID_ARGUMENT',
      `expose takes a Cube, SlidingWindow, KeyedWindow, TiltedHistory or KeyedHistory; got ${show(source)}.`,
    );
  }
  const reader = (description.className === 'Cube' ? cubeSource : statsSource)(source, description, name, {
    by,
    where,
  });
  const spans = parseSpans(last, description);
  // A question that cannot work should fail here, and not at each scrape.
  for (const span of spans) reader.read(span.last);

  const spanLabels = spans[0].label ? [WINDOW] : [];
  const added = [...spanLabels, ...reader.metrics.flatMap(ownLabelsOf)];
  const labels = [...labelNames(reader.partNames, added), ...spanLabels];
  checkNames(reader.metrics, registry);

  const silence = new Silence(description, Math.min(...spans.map(({ length }) => length)));
  const readingsFor = shared(() => readSpans(reader, spans, silence));
  const scraped = new Map(
    reader.metrics.map((metric) => [metric.name, new ScrapedMetric(metric, help, labels, () => readingsFor(metric))]),
  );
  for (const metric of scraped.values()) registry.registerMetric(metric);
  return () => {
    silence.stop();
    // The name may have passed to another metric since.
    for (const [metricName, metric] of scraped) {
      if (registry.getSingleMetric(metricName) === metric) registry.removeSingleMetric(metricName);
    }
  };
}
