// The list of the histories that this browser keeps, and which of them a form belongs to.
import { createStore, get, update } from 'idb-keyval';
import { parseAddress, trimmed, type OwnFeed } from './form';
import { PLACEHOLDER, withoutRenewable, withoutTokens } from './tokens';

export interface SavedFeed {
  id: string;
  name: string;
  /** The first release saved none. */
  form?: OwnFeed;
  /** A hash of the address and the subscription. */
  source?: string;
  isEmpty: boolean;
}

export const DATABASE = createStore('windrow-dashboard', 'history');
const LIST = 'saved feeds';

export const SHOP_ID = 'shop';
export const storeName = (id: string): string => `windrow-dashboard/${id}`;

/** Events that were read otherwise cannot share a history: a replay would not be known for one. */
const READING = ['records', 'only', 'key', 'group', 'value', 'time', 'timeUnit', 'id'] as const;

function hashOf(text: string, seed: number): string {
  const hash = text.split('').reduce((hash, unit) => Math.imul(hash ^ unit.charCodeAt(0), 0x01000193), seed);
  return (hash >>> 0).toString(16);
}

export function sourceOf(form: OwnFeed): string {
  const { address, subscribe } = withoutRenewable({ ...form, address: parseAddress(form.address).href });
  return [1, 0x811c9dc5].map((seed) => hashOf(JSON.stringify([address, subscribe.replace(/\s/g, '')]), seed)).join('');
}

/** The first release named a history by a hash of its form, as typed. */
function firstReleaseId({
  address,
  subscribe,
  ping,
  records,
  value,
  key,
  distinct,
  time,
  timeUnit,
  id,
  only,
}: OwnFeed) {
  const typed = { address, subscribe, ping, records, value, key, distinct, time, timeUnit, id, only };
  return `own-${hashOf(JSON.stringify(typed), 0)}`;
}

/** Where storage is denied, the list lasts as long as the page. */
let latest: SavedFeed[] = [];

/** The latest used comes first. */
export const listFeeds = (): Promise<SavedFeed[]> =>
  Promise.resolve()
    .then(() => get<SavedFeed[]>(LIST, DATABASE))
    .then(
      (feeds = latest) => (latest = feeds),
      () => latest,
    );

/** In one transaction, since other tabs change it too. */
export const writeFeeds = (change: (feeds: SavedFeed[]) => SavedFeed[]): Promise<void> =>
  update<SavedFeed[]>(LIST, (feeds = []) => (latest = change(feeds)), DATABASE);

export async function changeFeeds(change: (feeds: SavedFeed[]) => SavedFeed[]): Promise<SavedFeed[]> {
  try {
    await writeFeeds(change);
  } catch {
    // The store tells of storage that fails. If it was `change` that threw, it throws again.
    latest = change(latest);
  }
  return latest;
}

export class OtherSource extends Error {}

function freeName(form: OwnFeed, feeds: SavedFeed[]): string {
  const where = withoutTokens(form).address.replace(/^\w+:\/\/([^/]*@)?|\/$/g, '');
  const shown = where
    .replace(/[?&][^=&]*=YOUR_TOKEN/g, '')
    .replaceAll(PLACEHOLDER, '…')
    .replace(/^([^?]*?)&/, '$1?');
  const name = form.name || `${shown} (${form.value || 'counted'})`;
  const isTaken = (tried: string): boolean => feeds.some((feed) => feed.name === tried);
  let count = 1;
  while (isTaken(count > 1 ? `${name} ${count}` : name)) count++;
  return count > 1 ? `${name} ${count}` : name;
}

export interface Filing {
  feed: SavedFeed;
  /** Earlier tries at the same feed that never had an event, and are no longer listed. */
  dropped: SavedFeed[];
  /** A history of the same feed that was read otherwise, and stays as it is. */
  apart?: SavedFeed;
}

/** `continues` says that a new address or subscription is still the feed of that Name. */
function file(typed: OwnFeed, feeds: SavedFeed[], continues: boolean): Filing {
  const form = trimmed(typed);
  const source = sourceOf(form);
  const namesakes = feeds.filter((feed) =>
    form.name
      ? feed.form && [feed.name, feed.form.name].includes(form.name)
      : feed.form?.name === '' && feed.source === source,
  );
  const held = namesakes.filter(({ isEmpty }) => !isEmpty);
  const alike = namesakes.filter((feed) => READING.every((field) => feed.form?.[field] === form[field]));
  if (form.name && held.length > 0 && held.every((feed) => feed.form?.value !== form.value)) {
    const value = held[0].form?.value || 'none';
    throw new Error(`“${form.name}” has a history of another Value (${value}). Change the Name, or delete that feed.`);
  }
  if (!continues && held.length > 0 && held.every((feed) => feed.source !== source))
    throw new OtherSource(
      `“${form.name}” has a history from another address or subscription. Change the Name, or continue it.`,
    );

  const same = alike.find((feed) => feed.source === source) ?? (continues ? alike[0] : undefined);
  const adopted = feeds.find(({ id, form }) => !form && id === firstReleaseId(typed));
  const dropped = namesakes.filter((feed) => feed.isEmpty && feed !== same);
  const { id, isEmpty } = same ?? adopted ?? { id: Math.random().toString(36).slice(2), isEmpty: true };
  const name =
    same?.name ??
    freeName(
      form,
      feeds.filter((feed) => !dropped.includes(feed)),
    );
  const feed = { id, name, source, isEmpty, form: form.keepTokens ? form : withoutTokens(form) };
  return { feed, dropped, apart: same ? undefined : held[0] };
}

/** Finds or makes the entry for a form, and puts it first. It throws if that would mix two feeds. */
export async function fileFeed(typed: OwnFeed, continues: boolean): Promise<Filing> {
  let filing!: Filing;
  await changeFeeds((feeds) => {
    filing = file(typed, feeds, continues);
    return [filing.feed, ...feeds.filter((feed) => feed.id !== filing.feed.id && !filing.dropped.includes(feed))];
  });
  return filing;
}
