// What the released pages kept in IndexedDB. As JSON, bytes are base64, and a set is a list.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const readFixture = (name) =>
  JSON.parse(gunzipSync(readFileSync(new URL(`../fixtures/${name}.json.gz`, import.meta.url))));

export const FIRST_RELEASE = readFixture('first-release');

export function writeReleasedStore(page, entries) {
  return page.evaluate(async (json) => {
    const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const revive = { all: bytes, byKey: bytes, ids: (list) => new Set(list) };
    const entries = JSON.parse(json, (name, value) => revive[name]?.(value) ?? value);
    const request = indexedDB.open('windrow-dashboard', 1);
    request.onupgradeneeded = () => request.result.createObjectStore('history');
    await new Promise((resolve) => (request.onsuccess = resolve));
    const store = request.result.transaction('history', 'readwrite').objectStore('history');
    for (const [key, saved] of Object.entries(entries)) store.put(saved, key);
    await new Promise((resolve) => (store.transaction.oncomplete = resolve));
    request.result.close();
  }, JSON.stringify(entries));
}

export async function readReleasedStore(page) {
  const json = await page.evaluate(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const store = (await done(indexedDB.open('windrow-dashboard'))).transaction('history').objectStore('history');
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    return JSON.stringify(Object.fromEntries(keys.map((key, i) => [key, values[i]])), (_, value) =>
      value instanceof Uint8Array ? value.toBase64() : value instanceof Set ? [...value] : value,
    );
  });
  return JSON.parse(json);
}
