import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { Cube, KeyedHistory, KeyedWindow } from 'windrow';
import { publisher, remote, serve } from 'windrow/nats';
import { connectTo, startServer } from './server.mjs';

export const START = Date.UTC(2024, 2, 29);

/** Deep equality, but for rounding. */
export function assertClose(actual, expected, path = 'answer') {
  if (
    typeof expected === 'number' &&
    Math.abs(actual - expected) <= 1e-9 * Math.min(Math.max(1, Math.abs(expected)), 1e6)
  ) {
    return assert.equal(typeof actual, 'number', path);
  }
  if (typeof expected !== 'object' || expected === null) {
    return assert.equal(actual, expected, `${path} is ${inspect(actual)}, not ${inspect(expected)}`);
  }
  assert.deepEqual(Object.keys(actual), Object.keys(expected), `the fields of ${path} differ`);
  for (const name of Object.keys(expected)) assertClose(actual[name], expected[name], `${path}.${name}`);
}

/** Each question is `[method, ...arguments]`. One that the object refuses must be refused in the same words. */
export async function assertSameAnswers(shards, object, questions) {
  for (const [method, ...args] of questions) {
    const label = `${method}(${inspect(args, { depth: 4, breakLength: Infinity })})`;
    let expected;
    try {
      expected = object[method](...args);
    } catch ({ name, code, message }) {
      assert.match(code, /^WINDROW_/);
      await assert.rejects(shards[method](...args), { name, code, message }, label);
      continue;
    }
    assertClose(await shards[method](...args), expected, label);
  }
}

export async function until(isSo, ms = 20_000) {
  for (const deadline = performance.now() + ms; !(await isSo()); await sleep(5)) {
    assert.ok(performance.now() < deadline, `Still not so: ${isSo}`);
  }
}

export const objectFor = ({ window, history, cube }) =>
  cube ? new Cube(cube) : window ? new KeyedWindow(window) : new KeyedHistory(history);

/** One server for the tests of a file. */
export function withServer(config) {
  let count = 0;
  const context = {
    newName: () => `test-${count++}`,
    /** A new name with a publisher, a worker and a remote, and the one object that they should agree with. */
    async open(t, options, serving = {}) {
      const [name, errors] = [context.newName(), []];
      const out = await publisher(context.nats, { name, shards: 4, ...options });
      const worker = await serve(context.nats, { name, onError: (error) => errors.push(error), ...serving });
      const shards = await remote(context.nats, { name, timeout: '30s' });
      const object = objectFor(options);
      t.after(() => Promise.all([out.close(), worker.close(), shards.close()]));
      const both = (method, ...args) => [out, object].forEach((target) => target[method](...args));
      return { name, out, worker, shards, object, errors, both };
    },
  };
  before(async () => {
    context.server = await startServer(config);
    context.nats = await connectTo(context.server.address);
    context.js = jetstream(context.nats);
    context.streams = (await jetstreamManager(context.nats)).streams;
  });
  after(async () => {
    await context.nats.close();
    await context.server.stop();
  });
  return context;
}
