import { setTimeout as sleep } from 'node:timers/promises';
import { assertSameAnswers, objectFor, START } from './checks.mjs';

/** A key's times tie, so `first` and `last` show a change of order. The others show any event that is lost or doubled. */
export const ORDERS = {
  history: { partition: '1s', retain: '1d', stats: ['count', 'sum', 'first', 'last', 'approxP50'] },
};

/** Pushes to a publisher and to one object, until `check` ends it and compares their answers. */
export function startTraffic(out, keyCount) {
  const object = objectFor(ORDERS);
  let [count, isOn] = [0, true];
  const flow = (async () => {
    for (; isOn; await sleep(25)) {
      for (let i = 0; i < 200; i++, count++) {
        const key = (count * 7919) % keyCount;
        const time = START + 1000 * Math.floor(count / 50_000) + key / 16;
        for (const target of [out, object]) target.push(`key ${key}`, count % 1009, time);
      }
    }
  })();
  return {
    get count() {
      return count;
    },
    async check(shards) {
      isOn = false;
      await flow;
      await out.flush();
      await assertSameAnswers(shards, object, [['queryAll'], ['groups'], ['seriesAll', { every: '1s' }]]);
    },
    stop: () => (isOn = false),
  };
}
