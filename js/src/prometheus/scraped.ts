import { type Aggregator, Gauge } from 'prom-client';
import { TWIN } from './names.js';
import { ownLabelsOf, type Sample, samplesOf } from './samples.js';
import type { Metric, Reading } from './source.js';

type Exported = Awaited<ReturnType<Gauge['get']>>;

const ADDITIVE = ['count', 'sum', 'rate', 'sumRate', 'sumY', 'sumXY', 'integral', 'histogram'];

/** How prom-client's cluster mode joins the workers' figures. A mean or a quantile does not follow from theirs. */
function aggregatorOf({ stat = '' }: Metric): Aggregator {
  return ADDITIVE.includes(stat) ? 'sum' : stat === 'min' || stat === 'max' ? stat : 'omit';
}

/** Workers send JSON, which spells these `null`, and that would count as 0. With no value at all, the result is NaN. */
function safeAsJson(sample: Sample): Sample {
  if (Number.isFinite(sample.value)) return sample;
  return Object.defineProperty(sample, 'toJSON', { value: () => ({ labels: sample.labels }) });
}

/** Holds no values. A plain gauge finds them by its labels joined with commas, so some pairs of keys would share one. */
export class ScrapedMetric extends Gauge {
  private readonly sampleLabels: readonly string[];

  constructor(
    private readonly metric: Metric,
    help: string,
    keyLabels: readonly string[],
    private readonly readings: () => readonly Reading[],
  ) {
    const labels = [...keyLabels, ...ownLabelsOf(metric)];
    super({ name: metric.name, help, labelNames: [...labels, TWIN], aggregator: aggregatorOf(metric), registers: [] });
    this.sampleLabels = labels;
  }

  /** What a scrape prints. */
  getForPromString(): Promise<Exported> {
    return this.exported(this.readings());
  }

  /** What a cluster's workers send. The NaN of an idle one's extremes must not spoil those of the rest. */
  override get(): Promise<Exported> {
    const isExtreme = ['min', 'max'].includes(this.metric.stat ?? '');
    const isIdle = ({ results }: Reading): boolean => results.count === 0 && Number.isNaN(results[this.metric.result]);
    return this.exported(this.readings().filter((reading) => !(isExtreme && isIdle(reading))));
  }

  private async exported(readings: readonly Reading[]): Promise<Exported> {
    const values = samplesOf(readings, this.metric, this.sampleLabels).map(safeAsJson);
    const type = this.metric.stat === 'histogram' ? 'histogram' : 'gauge';
    return { ...(await super.get()), type, values } as unknown as Exported;
  }
}
