// Recipes that export a function, run as they stand in the manual by the programs in drivers/.
const fs = require('node:fs');
const path = require('node:path');
const { examplesIn } = require('./markdown.cjs');
const { folder, runNode } = require('./run.cjs');

/** Runs the driver of that name with the address of the recipe that exports `name`, and gives what it prints. */
function drive(name) {
  const { code } = examplesIn('docs/recipes.md').find((example) => example.code.includes(`export function ${name}(`));
  const recipe = path.join(folder, `${name}.mjs`);
  fs.writeFileSync(recipe, code);
  return JSON.parse(runNode(path.join(__dirname, 'drivers', `${name}.mjs`), recipe));
}

test('the monitor merges the workers of a real server, and its alert fires and resolves', () => {
  const { workers, alerts, report } = drive('monitor');
  expect(workers).toBe(2);
  expect(alerts).toEqual(['/pay firing', '/pay resolved']);
  expect(Object.keys(report)).toEqual(['1m', '5m', '15m']);
  for (const rows of Object.values(report)) {
    expect(rows.map(({ route, count, errorRatio }) => [route, count, errorRatio])).toEqual([
      ['/pay', 100, 0.04],
      ['/slow', 4, 0],
      ['other', 2, 0],
    ]);
    // It waits 30 ms.
    expect(rows[1].p50).toBeGreaterThan(25);
    for (const { p50, p99 } of rows) expect(p99).toBeGreaterThanOrEqual(p50);
  }
});

test('the indicators of a forming candle are those of trading-signals at every tick', () => {
  const compared = drive('indicators');
  expect(Object.keys(compared).sort()).toEqual(['ema', 'lower', 'macd', 'middle', 'rsi', 'signal', 'upper']);
  for (const { ticks, worst } of Object.values(compared)) {
    expect(ticks).toBeGreaterThan(500);
    expect(worst).toEqual(expect.any(Number));
    expect(worst).toBeLessThan(1e-9);
  }
});
