import { checkOptions, refuseExtra } from '../input/options.js';
import { Pipeline, PIPELINE_OPTIONS } from './pipeline.js';
import type { Ingester, IngesterOptions } from './types.js';

/** `connect` without the socket, for Server-Sent Events, MQTT, Kafka or files. */
export function ingester<Row = Record<string, unknown>, Frame = Record<string, unknown>>(
  options: IngesterOptions<Row, Frame>,
  ...extra: []
): Ingester {
  refuseExtra(extra, 'ingester(options)', 'Give all options in one object.');
  const pipeline = new Pipeline(checkOptions(options, PIPELINE_OPTIONS, 'ingester'));
  return pipeline.withProgress((frame: unknown) => pipeline.ingest(frame));
}
