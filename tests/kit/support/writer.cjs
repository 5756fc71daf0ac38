// Keeps the sum of 1, 2, 3… in a file. It either ends at 100, or runs on and says when it has saved a few times.
const { restore, TiltedHistory } = require('windrow');
const { keep } = require('windrow/store');

const [file, ending] = process.argv.slice(2);

keep(file, {
  every: ending === 'ends' ? '1h' : 1,
  open: (saved) => (saved ? restore(saved) : new TiltedHistory({ tiers: { '1h': '1y' }, stats: ['count', 'sum'] })),
  start(history) {
    let position = 0;
    const next = () => {
      history.push(++position);
      if (ending === 'runs' || position < 100) setImmediate(next);
    };
    next();
    return { state: () => ({ position }) };
  },
}).then((kept) => {
  const saves = new Set();
  setInterval(() => saves.add(kept.savedAt).size > 5 && console.log('saved'), 1).unref();
});
