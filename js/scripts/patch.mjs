import { ScriptError } from './commands.mjs';

/**
 * Changes generated code, and fails if a new version of its generator has left nothing to change.
 * @param {string} code
 * @param {RegExp} pattern
 * @param {(match: string, ...groups: string[]) => string} replacement
 */
export function patch(code, pattern, replacement) {
  if (code.search(pattern) < 0) throw new ScriptError(`The generated code has nothing that matches ${pattern}.`);
  return code.replace(pattern, replacement);
}
