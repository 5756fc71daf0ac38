// Builds the reader's fuzzer with Clang, under ASan and UBSan, and runs it. Arguments go to libFuzzer.
import fs from 'node:fs';
import { main, run } from '../../../js/scripts/commands.mjs';
import { filesUnder, fromRoot } from '../../../js/scripts/files.mjs';
import { readerIncludes } from '../../../js/scripts/reader.mjs';
import { damaged, jsonText } from '../../feed/support/json-text.cjs';
import { seeded } from '../../js/support/random.cjs';

const FOLDER = fromRoot('build', 'reader-fuzzer');
const TRADE = '{"d":[{"v":"1.50","t":"2025-06-15T15:06:40.123+02:00","a":[1,18446744073709551001]}]}';

function writeSeeds(corpus) {
  fs.mkdirSync(corpus, { recursive: true });
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const text = seed < 16 ? TRADE : jsonText(random, ['v', 't', 'a.1', 'd']);
    const parts = [[seed], text, [0xff], damaged(random, text), [0xff], `${text}\n${text}`];
    fs.writeFileSync(`${corpus}/seed-${seed}`, Buffer.concat(parts.map((part) => Buffer.from(part))));
  }
}

await main(async () => {
  writeSeeds(`${FOLDER}/corpus`);
  const sources = [...filesUnder('cpp/reader'), ...filesUnder('tests/fuzz/reader')];
  run('clang++', [
    ...['-std=c++20', '-O1', '-g1', '-fno-exceptions', '-fno-rtti', '-Icpp', ...(await readerIncludes())],
    ...[
      '-fsanitize=fuzzer,address,undefined',
      '-fno-sanitize=vptr',
      '-fno-sanitize-recover=all',
      '-o',
      `${FOLDER}/fuzzer`,
    ],
    ...sources.filter((file) => file.endsWith('.cpp') && !file.endsWith('exports.cpp')),
  ]);
  run('./fuzzer', ['corpus', '-max_len=2048', '-timeout=10', '-max_total_time=600', ...process.argv.slice(2)], {
    cwd: FOLDER,
  });
});
