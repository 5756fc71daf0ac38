import { createStore, del, get, keys, set, update } from 'idb-keyval';
import type { SavedFeed } from '../protocol';
import type { SavedPast } from './past';

const store = createStore('windrow-dashboard', 'history');
/** How long to wait for a lock. A page that is being reloaded lets go of it in less. */
const PATIENCE = 500;

export const loadPast = (key: string): Promise<SavedPast | undefined> => get(key, store);
export const savePast = (key: string, past: SavedPast): Promise<void> => set(key, past, store);

/** The latest used comes first. */
export async function listFeeds(): Promise<SavedFeed[]> {
  const unnamed = (await keys<string>(store)).filter((key) => key.startsWith('own-'));
  const named = (await get<SavedFeed[]>('feeds', store)) ?? [];
  return [...named, ...unnamed.map((storageKey) => ({ storageKey, name: `Unnamed ${storageKey.slice(4)}` }))];
}

function replaceFeed(key: string, ...first: SavedFeed[]): Promise<void> {
  return update<SavedFeed[]>(
    'feeds',
    (feeds = []) => [...first, ...feeds.filter(({ storageKey }) => storageKey !== key)],
    store,
  );
}

export const rememberFeed = (feed: SavedFeed): Promise<void> => replaceFeed(feed.storageKey, feed);
export const deleteFeed = (key: string): Promise<unknown> => Promise.all([replaceFeed(key), del(key, store)]);

export interface Claim {
  key: string;
  isWriter: boolean;
  release(): void;
}

/** Asks to be the one tab that writes a history. `onChange` hears when the answer no longer holds. */
export function claim(key: string, steal: boolean, onChange: (claim: Claim) => void): Promise<Claim> {
  const ended = new AbortController();
  const { signal } = ended;
  // Browsers have locks only on https and on loopback.
  const mine = { key, isWriter: !navigator.locks, release: () => ended.abort() };
  if (mine.isWriter) return Promise.resolve(mine);
  return new Promise((resolve) => {
    let isFollower = false;
    const timer = setTimeout(() => {
      isFollower = true;
      resolve(mine);
    }, PATIENCE);
    const hold = (): unknown => {
      clearTimeout(timer);
      if (isFollower) return undefined;
      mine.isWriter = true;
      resolve(mine);
      return new Promise((release) => (signal.onabort = release));
    };
    const end = (): void => {
      mine.isWriter = false;
      if (!signal.aborted) onChange(mine);
    };
    navigator.locks.request(`windrow-dashboard ${key}`, steal ? { steal } : { signal }, hold).then(end, end);
  });
}
