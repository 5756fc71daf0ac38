import { spawnSync } from 'node:child_process';
import os from 'node:os';
import { outputOf, run, ScriptError } from './commands.mjs';
import { fromRoot, root } from './files.mjs';
import { withLock } from './lock.mjs';
import { cmakeBuild, cmakeEnvironment, condaPrefix } from './toolchain.mjs';

const NATIVE_FOLDER = fromRoot('build', 'native');

/** Configures the native build, and gives the environment to build it in. */
async function configureNative() {
  if (!process.env.CXX && !outputOf('c++', ['--version'])) {
    throw new ScriptError('The native tests need a C++20 compiler: GCC 12 or Clang 14 (Debian: apt install g++).');
  }
  const env = await cmakeEnvironment();
  const args = ['-S', root, '-B', NATIVE_FOLDER, '-DWINDROW_TESTS=ON'];
  const { status, stderr } = spawnSync('cmake', args, { env, encoding: 'utf8' });
  if (status === 0) return env;
  if (!stderr.includes('GTest')) throw new ScriptError(stderr);
  const googleTest = await condaPrefix('gtest', 'Install GoogleTest (Debian: apt install libgtest-dev).');
  // That build needs the C++ library beside it, which may be newer than the system's.
  run('cmake', [...args, `-DCMAKE_PREFIX_PATH=${googleTest}`, `-DCMAKE_EXE_LINKER_FLAGS=-L"${googleTest}/lib"`], {
    env,
  });
  return env;
}

/**
 * Builds the GoogleTest suite and runs it through CTest.
 * @param {string[]} [ctestArgs]
 */
export function testNatively(ctestArgs = []) {
  return withLock(NATIVE_FOLDER, async () => {
    const env = await configureNative();
    cmakeBuild(NATIVE_FOLDER, env);
    const options = ['--output-on-failure', '--no-tests=error', '--progress', '-j', String(os.availableParallelism())];
    run('ctest', ['--test-dir', NATIVE_FOLDER, ...options, ...ctestArgs], { env });
  });
}
