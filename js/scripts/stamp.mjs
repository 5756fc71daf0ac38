import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { filesUnder, fromRoot, readIfPresent } from './files.mjs';
import { BINARYEN, EMSCRIPTEN } from './toolchain.mjs';

export const MODULE = fromRoot('js/src/generated/module.js');

/** A hash of all that decides what the module holds: sources, flags and compiler versions. */
export function currentStamp() {
  const sources = filesUnder('cpp').filter((file) => /^(?!cpp\/reader\/).*\.(cpp|hpp|h|inc|cmake|js)$/.test(file));
  const hash = createHash('sha256').update(`emscripten ${EMSCRIPTEN} binaryen ${BINARYEN}`);
  for (const file of ['CMakeLists.txt', 'js/scripts/module.mjs', ...sources]) {
    // A checkout with Windows line ends has the same sources.
    hash.update(`\0${file}\0${fs.readFileSync(fromRoot(file), 'utf8').replaceAll('\r\n', '\n')}`);
  }
  return hash.digest('hex');
}

/** @param {string} stamp */
export const stampLine = (stamp) => `// Stamp of its sources and flags: ${stamp}`;

export function isModuleFresh() {
  return readIfPresent(MODULE)?.includes(stampLine(currentStamp())) ?? false;
}
