// The feed's JSON reader, which is a WebAssembly module of its own.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { run } from './commands.mjs';
import { filesUnder, fromRoot, readIfPresent, writeAtomically } from './files.mjs';
import { withLock } from './lock.mjs';
import { stampLine } from './stamp.mjs';
import { BINARYEN, condaPrefix, EMSCRIPTEN, emscriptenEnvironment } from './toolchain.mjs';

export const READER = fromRoot('js/src/generated/reader.js');

const FOLDER = fromRoot('build', 'reader');
const LIBRARIES = ['libboost-headers=1.91.0', 'fast_float=8.1.0'];
const FLAGS = [
  ...['-std=c++20', '-Icpp', '-Wall', '-Wextra', '-Wno-missing-designated-field-initializers', '-DNDEBUG'],
  // Boost.JSON scans text with SSE2, which Emscripten turns into WebAssembly's SIMD.
  ...['-O3', '-flto', '-msimd128', '-msse2', '-fno-exceptions', '-fno-rtti', '-fno-unroll-loops', '-ffp-contract=off'],
  // Its errors would otherwise hold the paths of this machine.
  '-DBOOST_DISABLE_CURRENT_LOCATION',
  ...['--no-entry', '-Wno-version-check', '-sSTANDALONE_WASM', '-sMALLOC=emmalloc'],
  ...['-sALLOW_MEMORY_GROWTH', '-sINITIAL_MEMORY=1MB', '-sMAXIMUM_MEMORY=2GB', '-sSTACK_SIZE=256KB'],
];

/** The compiler's arguments that find the headers of the reader's libraries, which are installed on first use. */
export async function readerIncludes() {
  const byHand = `The reader needs the headers of ${LIBRARIES.join(' and ')}: set WINDROW_INCLUDE to a folder with both.`;
  if (process.env.WINDROW_INCLUDE) return ['-isystem', process.env.WINDROW_INCLUDE];
  const includes = [];
  for (const library of LIBRARIES) includes.push('-isystem', path.join(await condaPrefix(library, byHand), 'include'));
  return includes;
}

function currentStamp() {
  const hash = createHash('sha256').update([EMSCRIPTEN, BINARYEN, ...LIBRARIES, ...FLAGS].join(' '));
  for (const file of filesUnder('cpp/reader')) {
    hash.update(`\0${file}\0${fs.readFileSync(fromRoot(file), 'utf8').replaceAll('\r\n', '\n')}`);
  }
  return hash.digest('hex');
}

export const isReaderFresh = () => readIfPresent(READER)?.includes(stampLine(currentStamp())) ?? false;

/** Compiles the reader if its generated file is stale. */
export async function compileReader() {
  if (isReaderFresh()) return;
  const [env, includes] = [await emscriptenEnvironment(), await readerIncludes()];
  await withLock(FOLDER, () => {
    const stamp = currentStamp();
    const output = path.join(FOLDER, 'reader.wasm');
    const sources = filesUnder('cpp/reader').filter((file) => file.endsWith('.cpp'));
    fs.mkdirSync(FOLDER, { recursive: true });
    run('em++', [...FLAGS, ...includes, ...sources, '-o', output], { env });
    const bytes = `Uint8Array.from(atob('${fs.readFileSync(output, 'base64')}'), (byte) => byte.charCodeAt(0))`;
    const lines = ['// @generated from cpp/reader by `npm run build`. Do not edit.', stampLine(stamp)];
    writeAtomically(READER, [...lines, `export const compile = () => new WebAssembly.Module(${bytes});\n`].join('\n'));
  });
}
