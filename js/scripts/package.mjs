import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { run } from './commands.mjs';
import { installDependencies } from './dependencies.mjs';
import { ENTRY_POINTS } from './entry-points.mjs';
import { filesUnder, fromRoot, readIfPresent, writeAtomically } from './files.mjs';
import { compileModule } from './module.mjs';
import { compileReader } from './reader.mjs';

/** Type errors are left to `npm run lint`. */
function writeDeclarations() {
  fs.rmSync(fromRoot('dist/types'), { recursive: true, force: true });
  const flags = '--noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir js/src --outDir dist/types';
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'js', ...flags.split(' ')]);
  // tsc does not copy the declarations that it is given.
  for (const file of filesUnder('js/src').filter((name) => name.endsWith('.d.ts'))) {
    fs.cpSync(fromRoot(file), fromRoot(file.replace('js/src', 'dist/types')));
  }
  // One set of declarations serves `require` and `import`, so a class is the same type through either.
  writeAtomically(fromRoot('dist/types/package.json'), '{ "type": "commonjs" }\n');
  for (const { name, source } of ENTRY_POINTS) {
    writeAtomically(fromRoot('dist', `${name}.d.ts`), `export * from './types/${source}.js';\n`);
  }
}

const STAMP = fromRoot('build', 'dist-stamp');

/**
 * A hash of dist/ and of all that it is made from.
 * @param {boolean} draft
 */
function distStamp(draft) {
  const hash = createHash('sha256').update(String(draft));
  for (const folder of ['js', 'dist'].filter((name) => fs.existsSync(fromRoot(name)))) {
    for (const file of filesUnder(folder)) hash.update(file).update(fs.readFileSync(fromRoot(file)));
  }
  return hash.update(readIfPresent(fromRoot('package-lock.json')) ?? '').digest('hex');
}

/**
 * Builds dist/ unless it is up to date, installing what it lacks.
 * @param {{ compile?: 'never' | 'stale' | 'always', draft?: boolean }} [options] A draft has no declarations and is
 * not minified.
 */
export async function buildPackage({ compile = 'stale', draft = false } = {}) {
  await installDependencies();
  if (compile !== 'never') await compileModule({ always: compile === 'always' });
  if (compile !== 'never') await compileReader();
  if (readIfPresent(STAMP) === distStamp(draft)) return;
  // This imports packages that may have been installed only just now.
  await (await import('./bundle.mjs')).bundleEntryPoints({ minify: !draft });
  if (!draft) writeDeclarations();
  writeAtomically(STAMP, distStamp(draft));
}
