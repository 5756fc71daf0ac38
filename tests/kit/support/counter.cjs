const { serve } = require('windrow/worker');

serve((emit) => {
  let [count, looks] = [0, 0];
  return {
    add: (amount) => (count += amount),
    look: () => (looks++, count),
    inMap: () => new Map([['count', new Set([count])]]),
    looks: () => looks,
    refuse() {
      throw Object.assign(new RangeError('Too many.'), { code: 'WINDROW_LIMIT', path: 'a.b' });
    },
    announce: (value) => emit('onNews', value),
    crash: () => new Promise(() => setTimeout(() => [][0].field)),
    exit: () => process.exit(3),
    close: () => emit('onNews', 'closing'),
  };
});
