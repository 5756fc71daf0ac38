import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { fromRoot, root } from '../../js/scripts/files.mjs';

export const RELEASE = 'ca38bb5';

/** The release's API, bundled from git into build/. Its compiled module is in the commit, so no compiler is needed. */
export async function loadRelease() {
  const folder = fromRoot('build', `release-${RELEASE}`);
  const outfile = `${folder}/windrow.mjs`;
  if (!fs.existsSync(outfile)) {
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('git', ['archive', '-o', `${folder}/sources.tar`, RELEASE, 'js/src'], { cwd: root, stdio: 'inherit' });
    execFileSync('tar', ['-xf', 'sources.tar'], { cwd: folder, stdio: 'inherit' });
    await esbuild.build({
      entryPoints: [`${folder}/js/src/index.ts`],
      outfile,
      bundle: true,
      format: 'esm',
      target: 'es2022',
    });
  }
  return import(pathToFileURL(outfile));
}
