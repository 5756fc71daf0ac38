// Holds a file and stalls, as under a long job, until another file appears. Then it closes.
const fs = require('node:fs');
const { restore, TiltedHistory } = require('windrow');
const { keep } = require('windrow/store');

const [file] = process.argv.slice(2);
const open = (saved) =>
  saved ? restore(saved) : new TiltedHistory({ tiers: { '1h': '1y' }, stats: ['count', 'sum'] });

keep(file, { open }).then((kept) => {
  kept.object.push(100);
  fs.writeSync(1, 'stalling');
  const nap = new Int32Array(new SharedArrayBuffer(4));
  for (let naps = 0; naps < 3000 && !fs.existsSync(`${file}.resume`); naps++) Atomics.wait(nap, 0, 0, 20);
  return kept.close();
});
