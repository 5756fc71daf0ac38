import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/**
 * Builds the kernels for this processor and runs one, in place and with no copies.
 * @param {Float64Array} values
 * @param {string} stat
 * @param {number} size
 */
export function nativeRolling(values, stat, size) {
  const program = path('../../../build/bench/rolling');
  // Fused multiply-adds would change the rounding, and WebAssembly has none.
  const flags = ['-std=c++20', '-O3', '-march=native', '-ffp-contract=off', `-I${path('../../../cpp/include')}`];
  execFileSync(process.env.CXX ?? 'c++', [...flags, path('rolling.cpp'), '-o', program], { stdio: 'inherit' });
  const bytes = execFileSync(program, [stat, String(size), String(values.length)], {
    input: values,
    maxBuffer: Infinity,
  });
  const output = new Float64Array(Uint8Array.from(bytes).buffer);
  return { results: output.subarray(0, -1), ns: output.at(-1) };
}
