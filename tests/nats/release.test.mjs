import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { publisher, remote, serve } from 'windrow/nats';
import { assertClose, withServer } from './support/checks.mjs';

const site = withServer();
const { names, streams } = JSON.parse(
  gunzipSync(fs.readFileSync(new URL('../fixtures/nats/first.json.gz', import.meta.url))),
  (_, value) => (typeof value?.number === 'string' ? Number(value.number) : value),
);

/** Each message gets the number that it had. */
async function putBack(t, name) {
  for (const { config, messages } of streams.filter((it) => it.config.name.includes(name))) {
    await site.streams.add(config);
    t.after(() => site.streams.delete(config.name));
    for (const message of messages) {
      const subject = message?.subject ?? config.subjects[0].replace('>', 'gone');
      const { seq } = await site.js.publish(subject, Buffer.from(message?.data ?? '', 'base64'));
      if (!message) await site.streams.deleteMessage(config.name, seq);
    }
  }
}

const STARTS = {
  // Without these messages, only the newest checkpoint will do.
  'its checkpoints': (name) => Promise.all([0, 1].map((i) => site.streams.purge(`windrow-${name}-${i}`, { seq: 4 }))),
  'its streams alone': (name) =>
    site.streams.purge(`KV_windrow-${name}`, { filter: `$KV.windrow-${name}.checkpoint.*` }),
};

for (const { name, options, questions, answers, now, dropped, next } of names) {
  for (const [start, prepare] of Object.entries(STARTS)) {
    test(`${name}, as the first release stored it, gives the same answers from ${start}, and carries on`, async (t) => {
      await putBack(t, name);
      await prepare(name);
      const firstMessage = async () => (await site.streams.info(`windrow-${name}-0`)).state.first_seq;
      const [errors, first] = [[], await firstMessage()];
      const start = () => serve(site.nats, { name, onError: (error) => errors.push(error) });
      const [worker, shards] = [await start(), await remote(site.nats, { name, timeout: '30s' })];
      try {
        assertClose(await Promise.all(questions.map(([method, ...args]) => shards[method](...args))), answers);
        assert.deepEqual([await shards.now, await shards.dropped], [now, dropped]);
      } finally {
        await worker.close();
      }

      const out = await publisher(site.nats, { name, shards: 2, ...options });
      out.pushPair(...next);
      await out.close();
      const later = await start();
      assert.deepEqual(await Promise.all([shards.now, shards.counts]).finally(() => later.close()), [
        next.at(-1),
        { events: 241, refused: 0, badMessages: 0 },
      ]);
      assert.equal(await firstMessage(), first, 'it is not trimmed');
      assert.deepEqual(errors, []);
    });
  }
}
