import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** @param {string[]} parts */
export const fromRoot = (...parts) => path.join(root, ...parts);

/**
 * The files at any depth under a folder, sorted, as paths from the top of the checkout with forward slashes.
 * @param {string} folder
 */
export function filesUnder(folder) {
  return fs
    .readdirSync(fromRoot(folder), { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name.replaceAll(path.sep, '/')}`)
    .filter((file) => fs.statSync(fromRoot(file), { throwIfNoEntry: false })?.isFile())
    .sort();
}

/**
 * The text of a file, or `undefined` if there is no such file.
 * @param {string} file
 */
export function readIfPresent(file) {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Whoever reads the file meanwhile gets the old text or the new, never a part.
 * @param {string} file
 * @param {string | Buffer} text
 */
export function writeAtomically(file, text) {
  if (fs.existsSync(file) && fs.readFileSync(file).equals(Buffer.from(text))) return;
  const draft = fromRoot('build', `draft-${process.pid}`);
  for (const written of [draft, file]) fs.mkdirSync(path.dirname(written), { recursive: true });
  fs.writeFileSync(draft, text);
  fs.renameSync(draft, file);
}
