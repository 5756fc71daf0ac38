// Moves what the first two releases saved into the store, once. Nothing else knows their formats.
import { del, entries, set } from 'idb-keyval';
import { restore, type KeyedHistory, type TiltedHistory } from 'windrow';
import { ingester, type FeedState } from 'windrow/feed';
import { keep } from 'windrow/store';
import { isFormula, trimmed, type OwnFeed } from '../feeds/form';
import { DATABASE, SHOP_ID, sourceOf, storeName, writeFeeds, type SavedFeed } from '../feeds/saved-feeds';
import { withoutTokens } from '../feeds/tokens';
import type { Range } from '../protocol';
import { shapeOf } from '../sources/own';
import { SHOP_SHAPE } from '../sources/shop';
import { UNKNOWN } from '../views/answer';
import { Past, type SavedPast } from '../views/past';
import { addSummaries, type Summary } from './summaries';

/** Histories by partition: one of all events, and one of the first 500 keys. */
interface First {
  all: Uint8Array;
  byKey: Uint8Array;
  savedAt: number;
  syntheticUntil?: number | null;
}

/** A history with today's tiers, by key and group, and perhaps the first release's beside it. */
interface Second {
  byKey: Uint8Array;
  earlier?: First;
  timeZone: string;
  syntheticUntil: number | null;
  heardUntil: number;
  gaps: Range[];
  ids: Set<string>;
}

type Listed = { storageKey: string; name: string; form: Partial<OwnFeed> };
type Stat = 'count' | 'sum' | 'min' | 'max';
type Drawer = Summary & { to: number };

const DRAWERS = { every: '1s', skipEmpty: true, stats: ['count', 'sum', 'min', 'max'] } as const;
const STOPPED = { clock: 'event' } as const;

function drawersOf(
  series: Record<'from' | 'to', number[]> & Record<Stat, (number | null)[]>,
  key: unknown[],
): Drawer[] {
  return series.from.map((time, i) => {
    const [count, sum, min, max] = DRAWERS.stats.map((name) => series[name][i] ?? NaN);
    return { time, to: series.to[i], key, count, sum, extremes: count > 1 ? [min, max] : [min] };
  });
}

function readFirst(saved: First): { summaries: Summary[]; blurs: Range[] } {
  const all = restore<TiltedHistory<Stat>>(saved.all, STOPPED);
  const byKey = restore<KeyedHistory<Stat>>(saved.byKey, STOPPED);
  // At the same moment, both have the same drawers.
  const now = Math.max(all.now, byKey.now);
  if (now > -Infinity) for (const history of [all, byKey]) history.advance(now);
  // By default a series stops at `retain`, short of all that is kept.
  const whole = { ...DRAWERS, from: 0 };
  const drawers = drawersOf(all.series(whole), [UNKNOWN, UNKNOWN]);
  const keyed = new Map(drawersOf(byKey.seriesAll(whole), []).map((drawer) => [drawer.time, drawer]));
  const ofNoKey = drawers.flatMap((drawer) => {
    const { count = 0, sum = 0, extremes: known = [] } = keyed.get(drawer.time) ?? {};
    const extremes = drawer.extremes
      .filter((value) => !(known as number[]).includes(value))
      .slice(0, drawer.count - count);
    return drawer.count > count ? { ...drawer, count: drawer.count - count, sum: drawer.sum - sum, extremes } : [];
  });
  const summaries = byKey.keys().flatMap((key) => drawersOf(byKey.series(key, whole), [key, UNKNOWN]));
  for (const history of [all, byKey]) history.dispose();
  const blurs = drawers.map(({ time, to }) => ({ from: time, to })).filter(({ from, to }) => to - from > 1000);
  return { summaries: [...summaries, ...ofNoKey], blurs };
}

function readSecond(saved: Second, hasGroup: boolean): { summaries: Summary[]; ids: FeedState } {
  const history = restore<KeyedHistory<Stat, 'key' | 'group'>>(saved.byKey, STOPPED);
  const pairs = history.keys();
  // It was pairs that overflowed, so those events may be of any key and any group.
  const summaries = pairs.flatMap((pair) =>
    drawersOf(
      history.series(pair, DRAWERS),
      hasGroup && pair.group === '(others)' ? [UNKNOWN, UNKNOWN] : [pair.key, pair.group],
    ),
  );
  history.dispose();

  const remember = ingester({
    key: { key: 'key', ...(hasGroup && { group: 'group' }) },
    id: 'id',
    into: [{ push() {} }],
  });
  for (const text of saved.ids) {
    const [key, id] = JSON.parse(text) as unknown[];
    // An id was known by its key alone, so it may be of any of that key's groups.
    const groups = hasGroup ? pairs.filter((pair) => pair.key === (key ?? '')).map(({ group }) => group) : [''];
    remember(groups.map((group) => ({ key, group: group === '' ? null : group, id })));
  }
  return { summaries, ids: remember.state() };
}

function read(saved: First | Second, hasGroup: boolean) {
  if ('all' in saved) {
    const notes = { syntheticUntil: saved.syntheticUntil ?? null, heardUntil: saved.savedAt };
    const { summaries, blurs } = readFirst(saved);
    return { summaries, notes: { ...notes, blurs } };
  }
  const { timeZone, syntheticUntil, heardUntil, gaps } = saved;
  const first = saved.earlier && readFirst(saved.earlier);
  const { summaries, ids } = readSecond(saved, hasGroup);
  const notes = { syntheticUntil, heardUntil, gaps, blurs: first?.blurs ?? [] };
  return { summaries: summaries.concat(first?.summaries ?? []), notes, timeZone, ids };
}

/** Its fields were all paths. One that would now be read as a formula, or as a list, is quoted. */
function formOf(listed: Listed | undefined): OwnFeed {
  const form = trimmed(listed?.form ?? {});
  for (const name of ['key', 'group', 'value', 'distinct'] as const)
    if (isFormula(form[name]) || form[name].includes(',')) form[name] = `field('${form[name]}')`;
  return form;
}

function entryOf(id: string, listed: Listed | undefined, isEmpty: boolean): SavedFeed {
  if (!listed) return { id, name: `Unnamed ${id.replace(/^own-|^feed:/, '')}`, isEmpty };
  const form = formOf(listed);
  // That release said that it saved tokens, and its users have relied on it.
  if (JSON.stringify(withoutTokens(form)) !== JSON.stringify(form)) form.keepTokens = 'on';
  return { id, name: listed.name, form, source: sourceOf(form), isEmpty };
}

async function move(id: string, saved: First | Second, listed: Listed | undefined, notify: (text: string) => void) {
  const shape = id === SHOP_ID ? SHOP_SHAPE : shapeOf(formOf(listed));
  let old: ReturnType<typeof read> | undefined;
  try {
    old = read(saved, shape.dimensions.length > 1);
  } catch (error) {
    await set(`damaged ${id}`, saved, DATABASE);
    notify(`The saved history is damaged, so a new one was started. ${(error as Error).message}`);
  }
  if (old) {
    const { summaries, notes, timeZone, ids } = old;
    const kept = await keep(storeName(id), {
      open: (saved: SavedPast | undefined) => (saved ? Past.restore(saved) : Past.create(shape, timeZone)),
      start(past, state: FeedState | undefined) {
        // A crash may have come between the save and the delete.
        if (!past.notes.isMigrated) {
          addSummaries(past, shape, summaries);
          Object.assign(past.notes, notes, { isMigrated: true });
        }
        return { state: () => state ?? ids };
      },
      onError() {},
    });
    await kept.save().finally(() => kept.close());
  }
  const entry = entryOf(id, listed, !old?.summaries.length);
  if (id !== SHOP_ID) await writeFeeds((feeds) => (feeds.some((feed) => feed.id === id) ? feeds : [...feeds, entry]));
  await del(id, DATABASE);
}

export async function migrate(notify: (text: string) => void): Promise<void> {
  async function moveAll(): Promise<void> {
    const stored = new Map(await entries<string, unknown>(DATABASE));
    const list = (stored.get('feeds') ?? []) as Listed[];
    const ids = new Set([SHOP_ID, ...list.map(({ storageKey }) => storageKey), ...stored.keys()]);
    try {
      for (const id of ids) {
        if (!stored.has(id) || !/^(shop$|own-|feed:)/.test(id)) continue;
        const listed = list.find(({ storageKey }) => storageKey === id);
        await move(id, stored.get(id) as First | Second, listed, notify);
      }
      if (stored.has('feeds')) await del('feeds', DATABASE);
    } catch (error) {
      notify(
        `What an earlier version saved could not be moved, and waits for the next visit. ${(error as Error).message}`,
      );
    }
  }
  // If storage is denied there is nothing to move, and the store says so.
  await (navigator.locks?.request('windrow-dashboard migration', moveAll) ?? moveAll()).catch(() => {});
}
