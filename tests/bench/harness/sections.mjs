export const SECTIONS = [
  'headline',
  'limits',
  'chromium',
  'accuracy',
  'sweeps',
  'history',
  'time',
  'rolling',
  'latency',
  'sketches',
  'tables',
  'feed',
];

/**
 * @param {string} name
 * @returns {Promise<import('./rows.mjs').Section>}
 */
export async function loadSection(name) {
  return (await import(`../${name}.mjs`)).default;
}
