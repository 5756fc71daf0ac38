import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fromRoot } from '../../js/scripts/files.mjs';

// Apart from the other type tests, since NATS's declarations need the DOM's.
test('the type tests compile against the built declarations', () => {
  const flags = '--ignoreConfig --strict --noEmit --target es2022 --lib es2022,dom,esnext.disposable --module node16';
  const tsc = [fromRoot('node_modules/typescript/bin/tsc'), ...flags.split(' '), fromRoot('tests/nats/types.ts')];
  const { stdout, status } = spawnSync(process.execPath, tsc, { encoding: 'utf8' });
  assert.deepEqual([stdout, status], ['', 0]);
});
