import { checkOptions } from '../input/options.js';
import { Pipeline, PIPELINE_OPTIONS } from './pipeline.js';
import type { Ingester, IngesterOptions } from './types.js';

/** `connect` without the socket, for Server-Sent Events, MQTT, Kafka or files. */
export function ingester<Row = Record<string, unknown>, Frame = Record<string, unknown>>(
  options: IngesterOptions<Row, Frame>,
): Ingester {
  const pipeline = new Pipeline(checkOptions(options, PIPELINE_OPTIONS, 'ingester'));
  return pipeline.withProgress((frame: unknown) => pipeline.ingest(frame));
}
