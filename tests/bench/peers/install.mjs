import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));

/** @param {string} command */
function npm(command) {
  const { status } = spawnSync(`npm ${command} --ignore-scripts`, { cwd: here, stdio: 'inherit', shell: true });
  if (status !== 0) throw new Error(`"npm ${command}" failed in ${here}.`);
}

function polarsBinary() {
  const libc = process.report.getReport().header.glibcVersionRuntime ? '-gnu' : '-musl';
  const suffix = { linux: libc, win32: '-msvc' }[process.platform] ?? '';
  return `nodejs-polars-${process.platform}-${process.arch}${suffix}`;
}

export function installPeers() {
  const { dependencies } = JSON.parse(readFileSync(`${here}package.json`, 'utf8'));
  const missing = (name) => !existsSync(`${here}node_modules/${name}`);
  if (Object.keys(dependencies).some(missing)) npm('ci');
  // The binary asks for Node.js 22, so on 20 npm leaves it out unless it is named. It runs on 20.
  const binary = polarsBinary();
  if (missing(binary)) npm(`install --no-save ${binary}@${dependencies['nodejs-polars']}`);
}
