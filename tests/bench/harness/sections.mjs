export const SECTIONS = [
  'feed',
  'live',
  'rolling',
  'headline',
  'questions',
  'cube',
  'alerts',
  'limits',
  'chromium',
  'accuracy',
  'sweeps',
  'history',
  'time',
  'latency',
  'sketches',
  'tables',
  'command',
  'nats',
];

/**
 * @param {string} name
 * @returns {Promise<import('./rows.mjs').Section>}
 */
export async function loadSection(name) {
  return (await import(`../${name}.mjs`)).default;
}
