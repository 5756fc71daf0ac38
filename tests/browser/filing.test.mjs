// Which history a form belongs to, and what of it is saved.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { web } from './support/in-node.mjs';

const formOf = (fields) => web.trimmed({ address: 'wss://a.test/feed', value: 'v', ...fields });

beforeEach(() => web.changeFeeds(() => []));

/** Files a form, as if it then had events. */
async function use(fields, continues = false) {
  const filing = await web.fileFeed(formOf(fields), continues);
  filing.feed.isEmpty = false;
  return filing;
}

const isOneFeed = async (a, b) => (await use(a)).feed.id === (await use(b)).feed.id;
const at = (query) => ({ address: `wss://a.test/feed${query}` });

test('another address, subscription or reading is another history', async () => {
  for (const pair of [
    [at('?env=prod'), at('?env=staging')],
    [at('?device=ab12cd'), at('?device=ef34gh')],
    [at('?key=sensor1'), at('?key=sensor2')],
    [{ subscribe: '{"symbol":"BTC"}' }, { subscribe: '{"symbol":"ETH"}' }],
    [{ subscribe: '{"token":"BTC"}' }, { subscribe: '{"token":"ETH"}' }],
    [{ key: 'smybol' }, { key: 'symbol' }],
    [{ timeUnit: 'ms' }, { timeUnit: 's' }],
  ])
    assert.equal(await isOneFeed(...pair), false, JSON.stringify(pair));
  const names = (await web.listFeeds()).map(({ name }) => name);
  assert.equal(new Set(names).size, names.length);
  assert.ok(names.includes('a.test/feed?env=prod (v)'));
  assert.equal((await use(at('/attic?token=a&env=dev'))).feed.name, 'a.test/feed/…?env=dev (v)');
});

test('a new token, ping, measure or alert is the same history', async () => {
  for (const pair of [
    [at('?env=prod&token=a'), at('?env=prod&token=b')],
    [{ subscribe: '{"op":"sub","api_key":"one"}' }, { subscribe: '{\n  "op": "sub",\n  "api_key": "two"\n}' }],
    [{}, { ping: 'hi', distinct: 'who', measures: 'max(v)', alert: 'count() > 1', keepTokens: 'on' }],
  ])
    assert.equal(await isOneFeed(...pair), true, JSON.stringify(pair));
});

test('a Name moves to another address only when the user says to continue', async () => {
  const { feed } = await use({ name: 'Tea' });
  const moved = { name: 'Tea', address: 'wss://b.test' };
  await assert.rejects(use(moved), web.OtherSource);
  assert.deepEqual(await web.listFeeds(), [feed]);
  assert.equal((await use(moved, true)).feed.id, feed.id);
  assert.equal((await use(moved)).feed.id, feed.id);
});

test('a mended form keeps what the old one read apart, and drops a try that read nothing', async () => {
  const empty = await web.fileFeed(formOf({ name: 'Tea', records: 'dta' }), false);
  const wrong = await use({ name: 'Tea', key: 'id' });
  const right = await use({ name: 'Tea', key: 'shop' });
  assert.deepEqual([wrong.dropped, right.apart], [[empty.feed], wrong.feed]);
  assert.deepEqual(await web.listFeeds(), [right.feed, wrong.feed]);
  assert.equal((await use({ name: 'Tea', key: 'id' })).feed.id, wrong.feed.id);
});

test('no token is saved, in the form or in the name, unless the user asks', async () => {
  for (const [secret, fields] of [
    ['swordfish', at('?token=swordfish')],
    ['swordfish', at('?env=prod&apiKey=swordfish#x')],
    ['swordfish', { address: 'wss://ann:swordfish@a.test' }],
    ['9aa3d95b3bc440fa', at('/v3/9aa3d95b3bc440fa')],
    ['c8qk1i2ad3', at('?t=c8qk1i2ad3')],
    ['c8qk1i2ad3', at('?c8qk1i2ad3')],
    ['swordfish', { subscribe: '{"type":"subscribe","params":{"access_token":"swordfish"}}' }],
    ['swordfish', { subscribe: '{"op":"auth","args":["swordfish",17]}\n{"op":"subscribe"}' }],
    ['swordfish', { subscribe: '{"action":"auth","params":"swordfish"}' }],
    ['swordfish', { subscribe: '{"auth":{"value":"swordfish"}}' }],
    ['swordfish', { subscribe: 'AUTH swordfish' }],
    ['swordfish', at('?k=swordfish')],
    ['swordfish', at('?swordfish')],
    ['swordfish', at('/swordfish/ws')],
    ['swordfish', { address: 'wss://swordfish:@a.test' }],
    ['swordfish', { address: 'wss://swordfish:x@a.test' }],
    ['swordfish', { subscribe: '{"type":"subscribe","code":"swordfish"}' }],
    ['swordfish', { subscribe: '["hello","swordfish"]' }],
    ['swordfish', { subscribe: 'swordfish' }],
    [':4821', { subscribe: '{"pin":4821}' }],
    ['482913', { subscribe: '{"pin":482913}' }],
    ['eyJhbGciOiJIUzI1NiJ9', { ping: '{"hello":"Bearer eyJhbGciOiJIUzI1NiJ9.e30"}' }],
  ]) {
    assert.doesNotMatch(JSON.stringify((await use(fields)).feed), new RegExp(secret), JSON.stringify(fields));
    const { form, name } = (await use({ ...fields, keepTokens: 'on' })).feed;
    assert.deepEqual([form, name.includes(secret)], [formOf({ ...fields, keepTokens: 'on' }), false]);
  }
});

test('the presets are saved as they are', () => {
  for (const preset of Object.values(web.PRESETS)) assert.deepEqual(web.withoutTokens(formOf(preset)), formOf(preset));
});

test('a token is held back from another host once, and never from its own', () => {
  const hosts = new web.TokenHosts();
  const form = formOf({ subscribe: '{"op":"sub","token":"swordfish","t":"c8qk1i2ad3","room":"attic"}' });
  hosts.note(form, 'a.test');
  assert.equal(hosts.withoutOthers(form, 'a.test'), undefined);
  const rest = '{"op":"sub","token":"YOUR_TOKEN","t":"YOUR_TOKEN","room":"attic"}';
  assert.equal(hosts.withoutOthers(form, 'b.test').subscribe, rest);
  assert.equal(hosts.withoutOthers(form, 'b.test'), undefined);
});

test('a list is parted by lines and by the commas between its items', () => {
  assert.deepEqual(web.parseList("vwap = weightedMean(p, q),sum(side == 'a,b')\n\n histogram(x, [1, 2]), a.b,"), [
    ['vwap', 'weightedMean(p, q)'],
    ...["sum(side == 'a,b')", 'histogram(x, [1, 2])', 'a.b'].map((formula) => [formula, formula]),
  ]);
});
