import perspective from '@perspective-dev/client';

const SCHEMA = {
  ts: 'datetime',
  route: 'string',
  region: 'string',
  status: 'integer',
  ms: 'float',
  bytesIn: 'float',
  bytesOut: 'float',
};

const VIEW = {
  group_by: ['route', 'region'],
  expressions: { errors: '"status" >= 500 ? 1 : 0', maxMs: '"ms"', bytes: '"bytesIn" + "bytesOut"' },
  aggregates: { status: 'count', errors: 'sum', ms: 'mean', maxMs: 'max', bytes: 'sum' },
  columns: ['status', 'errors', 'ms', 'maxMs', 'bytes'],
};

/**
 * Gives frames of requests, as JSON text, to a table with a live view of the measures in work/records.mjs. Making the
 * table and the view is not timed.
 * @param {string[]} frames
 */
export async function timePerspective(frames) {
  const table = await perspective.table(SCHEMA);
  const view = await table.view(VIEW);
  const start = performance.now();
  for (const frame of frames) await table.update(frame, { format: 'json' });
  const [{ status, errors, ms, maxMs, bytes }] = await view.to_json({ end_row: 1 });
  const milliseconds = performance.now() - start;
  await view.delete();
  await table.delete();
  return { milliseconds, figures: [status, errors, ms, maxMs, bytes, errors / status] };
}
