// Builds dist/. The C++ is compiled only if the generated module is stale.
//   --js-only      bundle the module as it is, with no minifying and no declarations
//   --check-stamp  build nothing, and fail if the module is stale
import { parseArgs } from 'node:util';
import { main, ScriptError } from './commands.mjs';
import { buildPackage } from './package.mjs';
import { isReaderFresh } from './reader.mjs';
import { isModuleFresh } from './stamp.mjs';

const { values } = parseArgs({ options: { 'js-only': { type: 'boolean' }, 'check-stamp': { type: 'boolean' } } });

await main(async () => {
  if (!values['check-stamp']) await buildPackage(values['js-only'] ? { compile: 'never', draft: true } : {});
  else if (!isModuleFresh() || !isReaderFresh()) {
    const stale = isModuleFresh() ? 'reader.js' : 'module.js';
    throw new ScriptError(`js/src/generated/${stale} is older than the C++. Run \`npm run build\` and commit it.`);
  }
});
