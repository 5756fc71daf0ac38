// Recipes that export a function, run as they stand in the manual by the programs in drivers/.
const fs = require('node:fs');
const path = require('node:path');
const { examplesIn } = require('./markdown.cjs');
const { folder, runNode } = require('./run.cjs');

/** Writes the recipe that has `text` to a file of that name, and gives its path. */
function save(text, file) {
  const { code } = examplesIn('docs/recipes.md').find((example) => example.code.includes(text));
  fs.writeFileSync(path.join(folder, file), code);
  return path.join(folder, file);
}

/** Runs the driver of that name with the address of a recipe, and gives what it prints. */
function drive(name, text = `export function ${name}(`) {
  return JSON.parse(runNode(path.join(__dirname, 'drivers', `${name}.mjs`), save(text, `${name}.mjs`)));
}

test('the monitor times the routes of a real server, and its alert fires and resolves', () => {
  const { alerts, rows } = drive('monitor', 'createServer');
  expect(alerts).toEqual(['burning firing /pay', 'burning resolved /pay']);
  expect(rows.map(({ route, count, errorRatio }) => [route, count, errorRatio])).toEqual([
    ['/', 4, 0],
    ['/pay', 100, 0.04],
    ['other', 2, 0],
  ]);
  // It waits 30 ms.
  expect(rows[0].p50).toBeGreaterThan(25);
  for (const { p50, p99 } of rows) expect(p99).toBeGreaterThanOrEqual(p50);
});

test('the monitor compiles as strict TypeScript', () => {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'node16', types: ['node'] };
  const files = [save('createServer', 'monitor.mts')];
  fs.writeFileSync(path.join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  expect(runNode(require.resolve('typescript/bin/tsc'))).toBe('');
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
