// Compiles the C++ natively and to WebAssembly, then runs CTest and Jest.
//   cpp [ARGS]  only the native tests, with arguments for CTest
//   js [ARGS]   only Jest, with arguments for it
import { main, run } from './commands.mjs';
import { testNatively } from './native.mjs';
import { buildPackage } from './package.mjs';

const args = process.argv.slice(2);
const only = args[0] === 'cpp' || args[0] === 'js' ? args.shift() : undefined;

await main(async () => {
  if (only === 'cpp') return testNatively(args);
  await buildPackage({ compile: only ? 'stale' : 'always' });
  if (!only) await testNatively();
  run(process.execPath, ['node_modules/jest/bin/jest.js', ...args]);
});
