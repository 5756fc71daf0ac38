// A build of the dashboard takes seconds, so the test files share one for as long as its inputs stay the same.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { fromRoot } from '../../../js/scripts/files.mjs';
import { buildFiles } from '../../../web/server/page.mjs';

const CACHE = fromRoot('build', 'dashboard.cache');

function hashOfInputs() {
  const within = (folder) => fs.readdirSync(fromRoot(folder), { recursive: true }).map((name) => `${folder}/${name}`);
  const hash = createHash('sha256');
  for (const name of ['package-lock.json', ...within('web'), ...within('dist')].sort())
    if (fs.statSync(fromRoot(name)).isFile()) hash.update(name).update(fs.readFileSync(fromRoot(name)));
  return hash.digest('hex');
}

export async function builtFiles() {
  const inputs = hashOfInputs();
  const cached = fs.existsSync(CACHE) && deserialize(fs.readFileSync(CACHE));
  if (cached.inputs === inputs) return cached.files;
  const files = await buildFiles();
  fs.mkdirSync(fromRoot('build'), { recursive: true });
  // Another test file may be reading it.
  fs.writeFileSync(`${CACHE}.${process.pid}`, serialize({ inputs, files }));
  fs.renameSync(`${CACHE}.${process.pid}`, CACHE);
  return files;
}
