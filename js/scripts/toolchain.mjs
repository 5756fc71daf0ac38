import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { outputOf, run, ScriptError } from './commands.mjs';
import { withLock } from './lock.mjs';

// From Emscripten 4.0.12 the module's factory returns a promise, and windrow has no init step.
export const EMSCRIPTEN = '4.0.9';
// conda-forge pairs that Emscripten with binaryen 117, which fails at -O3.
export const BINARYEN = 121;

const cache = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'windrow');

/**
 * The cached prefix of a conda-forge package, which is installed on first use.
 * @param {string} spec The name, with `=version` if it is pinned.
 * @param {string} byHand What to do where there is no micromamba.
 */
export async function condaPrefix(spec, byHand) {
  const prefix = path.join(cache, spec.replace('=', '-'));
  // micromamba fills the history last, so an install that was cut short does not count.
  const history = path.join(prefix, 'conda-meta', 'history');
  const isInstalled = () => Boolean(fs.statSync(history, { throwIfNoEntry: false })?.size);
  if (isInstalled()) return prefix;
  if (!outputOf('micromamba', ['--version'])) {
    throw new ScriptError(
      `${byHand}\nOr put micromamba on PATH, and this command will install ${spec} from conda-forge into ${cache}.`,
    );
  }
  await withLock(prefix, () => {
    if (isInstalled()) return;
    console.error(`Installing ${spec} from conda-forge into ${prefix}`);
    fs.rmSync(prefix, { recursive: true, force: true });
    run('micromamba', ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
  });
  return prefix;
}

/**
 * @param {NodeJS.ProcessEnv} env
 * @param {string} prefix
 * @returns {NodeJS.ProcessEnv}
 */
const withPrograms = (env, prefix) => ({ ...env, PATH: path.join(prefix, 'bin') + path.delimiter + env.PATH });

/** An environment with CMake and a build tool on its PATH. */
export async function cmakeEnvironment() {
  let env = process.env;
  const [, major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(outputOf('cmake', ['--version']) ?? '') ?? [];
  if (Number(major) * 100 + Number(minor) < 321) {
    env = withPrograms(env, await condaPrefix('cmake', 'Install CMake 3.21 or later (Debian: apt install cmake).'));
  }
  if (!outputOf('ninja', ['--version'])) {
    if (outputOf('make', ['--version'])) return env;
    env = withPrograms(env, await condaPrefix('ninja', 'Install Ninja or Make (Debian: apt install ninja-build).'));
  }
  return { CMAKE_GENERATOR: 'Ninja', ...env };
}

/** As `cmakeEnvironment`, with the pinned Emscripten. Its prefix has a Node.js of its own, so run no tests in it. */
export async function emscriptenEnvironment() {
  const byHand =
    `Compiling the C++ needs Emscripten ${EMSCRIPTEN} on PATH. With emsdk:\n` +
    `  ./emsdk install ${EMSCRIPTEN} && ./emsdk activate ${EMSCRIPTEN} && source ./emsdk_env.sh`;
  let env = await cmakeEnvironment();
  if (outputOf('emcc', ['-dumpversion']) !== EMSCRIPTEN) {
    env = withPrograms(env, await condaPrefix(`emscripten=${EMSCRIPTEN}`, byHand));
  }
  const optimizer = path.join(outputOf('em-config', ['BINARYEN_ROOT'], env) ?? '', 'bin', 'wasm-opt');
  if (Number(/\d+/.exec(outputOf(optimizer, ['--version']) ?? '')?.[0]) >= BINARYEN) return env;
  const binaryen = await condaPrefix(`binaryen=${BINARYEN}`, `Set EM_BINARYEN_ROOT to binaryen ${BINARYEN} or later.`);
  return { ...env, EM_BINARYEN_ROOT: binaryen };
}

/**
 * Builds a configured CMake folder on every core.
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} env
 */
export function cmakeBuild(folder, env) {
  run('cmake', ['--build', folder], { env: { CMAKE_BUILD_PARALLEL_LEVEL: String(os.availableParallelism()), ...env } });
}
