import path from 'node:path';
import { run } from './commands.mjs';
import { fromRoot, readIfPresent } from './files.mjs';
import { withLock } from './lock.mjs';

/** @param {string} folder */
function isInstalled(folder) {
  /** @param {string} file */
  const read = (file) => JSON.parse(readIfPresent(path.join(folder, file)) ?? '{}');
  const { dependencies, devDependencies } = read('package.json');
  const locked = read('package-lock.json').packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const { version } = read(`node_modules/${name}/package.json`);
    return version && (!locked || version === locked[`node_modules/${name}`]?.version);
  });
}

/**
 * Installs the packages of a folder's package.json, unless they are there at their locked versions.
 * @param {string} [name] The folder, from the top of the checkout.
 */
export async function installDependencies(name = '.') {
  const folder = fromRoot(name);
  if (isInstalled(folder)) return;
  await withLock(fromRoot('build', 'npm'), () => {
    if (isInstalled(folder)) return;
    // Without --ignore-scripts, `prepare` would start a second build inside this one.
    const args = ['install', '--no-save', '--include=dev', '--ignore-scripts', '--no-audit', '--loglevel=error'];
    run('npm', args, { cwd: folder, shell: process.platform === 'win32' });
  });
}
