import { Gauge, register, type Registry, type RegistryContentType } from 'prom-client';
import { rangeError, show, typeError } from '../errors.js';
import type { Duration, SlidingWindow } from '../index.js';
import { checkOptions } from '../input/options.js';
import { labelNames, metricName, TWIN } from './names.js';
import { OWN_LABELS, type Sample, samplesOf } from './samples.js';
import { type Reading, Source } from './source.js';

/** A `SlidingWindow`, `KeyedWindow`, `TiltedHistory` or `KeyedHistory`. */
export type Exposable = Pick<SlidingWindow<'count'>, 'dropped' | 'snapshot'>;

export interface ExposeOptions {
  /** What each gauge's name begins with. */
  name: string;
  /** Default: the name. */
  help?: string;
  /** Default: prom-client's global one. */
  registry?: Registry<RegistryContentType>;
  /** The stretch up to `now` that is read. Default: the whole window, or a history's `retain`. */
  last?: Duration;
}

/** Holds no values. A plain gauge finds them by its labels joined with commas, so some pairs of keys would share one. */
class ScrapedGauge extends Gauge {
  constructor(
    config: ConstructorParameters<typeof Gauge>[0],
    private readonly samples: () => Sample[],
  ) {
    super(config);
  }

  override async get(): ReturnType<Gauge['get']> {
    const values = this.samples();
    return { ...(await super.get()), values };
  }
}

/** A registry asks each gauge in turn, with no pause. They share one reading, so that they agree. */
function sharedReadings(source: Source): (stat: string) => readonly Reading[] {
  let scrape: { readings: Reading[]; served: Set<string> } | undefined;
  return (stat) => {
    if (!scrape || scrape.served.has(stat)) {
      scrape = { readings: source.read(), served: new Set() };
      queueMicrotask(() => (scrape = undefined));
    }
    scrape.served.add(stat);
    return scrape.readings;
  };
}

function parseOptions(options: ExposeOptions): ExposeOptions & Required<Pick<ExposeOptions, 'help' | 'registry'>> {
  checkOptions(options, ['name', 'help', 'registry', 'last'], 'expose');
  const { name, help = name, registry = register, last } = options;
  const refusal = (message: string, got: unknown): Error =>
    typeError('WINDROW_INVALID_OPTION', `${message}; got ${show(got)}.`);
  if (typeof name !== 'string' || !/^[a-z_:][\w:]*$/i.test(name)) {
    throw refusal("name must be letters, digits and underscores, like 'request_seconds'", name);
  }
  if (typeof help !== 'string' || help === '') throw refusal('help must be some text', help);
  if (typeof registry?.registerMetric !== 'function') throw refusal("registry must be one of prom-client's", registry);
  return { name, help, registry, last };
}

/** Publishes each statistic as a gauge that is read at every scrape. Gives a function that removes them. */
export function expose(source: Exposable, options: ExposeOptions): () => void {
  const { name, help, registry, last } = parseOptions(options);
  const reader = new Source(source, last);
  const { stats, buckets } = reader.description;
  const ownLabelsOf = (stat: string): string | never[] => OWN_LABELS[stat] ?? [];
  const keyLabels = labelNames(reader.partNames, stats.flatMap(ownLabelsOf));
  const readingsFor = sharedReadings(reader);

  const gauges = new Map<string, ScrapedGauge>();
  for (const stat of stats) {
    const metric = metricName(name, stat);
    if (registry.getSingleMetric(metric)) {
      throw rangeError('WINDROW_INVALID_OPTION', `The registry already has ${metric}. Choose another name.`);
    }
    const labels = keyLabels.concat(ownLabelsOf(stat));
    const config = { name: metric, help, labelNames: [...labels, TWIN], registers: [] };
    gauges.set(metric, new ScrapedGauge(config, () => samplesOf(readingsFor(stat), stat, labels, buckets)));
  }
  for (const gauge of gauges.values()) registry.registerMetric(gauge);
  return () => {
    // The name may have passed to another metric since.
    for (const [metric, gauge] of gauges) {
      if (registry.getSingleMetric(metric) === gauge) registry.removeSingleMetric(metric);
    }
  };
}
