import { spawnSync } from 'node:child_process';
import { root } from './files.mjs';

/** A failure whose message says all that the user needs, so it is printed without a stack. */
export class ScriptError extends Error {}

/**
 * Runs a program in the terminal, from the top of the checkout unless told otherwise.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { error, status, signal } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (status === 0) return;
  throw new ScriptError(`${[program, ...args].join(' ')} failed (${error?.message ?? signal ?? `exit ${status}`}).`);
}

/**
 * What a program prints, or `undefined` if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function outputOf(program, args, env) {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8', env });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {() => void | Promise<void>} script */
export async function main(script) {
  try {
    await script();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
