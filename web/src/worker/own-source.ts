import type { ConnectOptions } from 'windrow/feed';
import type { OwnFeed, SavedFeed } from '../protocol';
import { pathReader, PathWatch } from './paths';
import type { Progress, Reading, Row, Source } from './source';

const SAVED_IDS = 10_000;
/** Nothing is known of the values' size, so the heatmap has rows from 0.0001 to 50 million. */
const BUCKETS = Array.from({ length: 36 }, (_, i) => Number(`${[1, 2, 5][i % 3]}e${Math.floor(i / 3) - 4}`));

/** Reads `path=text`. The path is looked for in the record, then in its frame. */
function parseCondition(condition: string): (record: Row, frame: Row) => boolean {
  if (!condition) return () => true;
  const parts = /^([^=]+?)\s*=+\s*(.*)$/s.exec(condition);
  if (!parts) throw new Error('Write “Only where” as a path, an equals sign and a value, like type=trade.');
  const read = pathReader(parts[1]);
  return (record, frame) => String(read(record) ?? read(frame)) === parts[2];
}

/** One message, which may be indented JSON, or a message on each line. */
function parseMessages(text: string): string[] {
  try {
    JSON.parse(text);
    return [text];
  } catch {
    return text.split(/\s*\n\s*/).filter(Boolean);
  }
}

/** The first release saved a history under a hash of its form, as typed. */
function earlierKeyOf({ address, subscribe, ping, records, value, key, distinct, time, timeUnit, id, only }: OwnFeed) {
  const text = JSON.stringify({ address, subscribe, ping, records, value, key, distinct, time, timeUnit, id, only });
  const hash = text.split('').reduce((hash, unit) => Math.imul(hash ^ unit.charCodeAt(0), 0x01000193), 0);
  return `own-${(hash >>> 0).toString(16)}`;
}

function read(form: OwnFeed, passes: ReturnType<typeof parseCondition>, progress: Progress): Reading {
  const { records, key, group, value, distinct, time, id, ping, only } = form;
  const inFrames = new PathWatch('frame', { Records: records });
  const inRecords = new PathWatch('record', {
    Value: value,
    Key: key,
    Group: group,
    Distinct: distinct,
    Time: time,
    Id: id,
  });
  const [keyOf, idOf, valueOf] = [key, id, value].map((path) => (path ? pathReader(path) : () => undefined));
  const { ids } = progress;
  let hasPassed: boolean | undefined;
  let replay: unknown;
  // A feed forgets its ids when it closes, so those of the saved history are kept with it.
  const isNew = (record: Row): boolean => {
    const found = idOf(record) ?? '';
    if (found === '' || (value && Number.isNaN(parseFloat(String(valueOf(record)))))) return true;
    return ids.size < ids.add(JSON.stringify([keyOf(record), found])).size;
  };
  return {
    wasReplay: (record) => record === replay,
    markProgress() {
      progress.heardUntil = Date.now();
      for (const oldest of ids) if (ids.size > SAVED_IDS) ids.delete(oldest);
    },
    hints: () => [
      ...inFrames.hints(),
      ...inRecords.hints(),
      ...(hasPassed === false ? [`Only where: no record so far has “${only}”.`] : []),
    ],
    options: {
      subscribe: parseMessages(form.subscribe),
      ping: ping ? { message: ping, every: '20s' } : undefined,
      onStatus(status) {
        if (status === 'open' && progress.heardUntil > -Infinity)
          progress.gaps.push({ from: progress.heardUntil, to: Date.now() });
      },
      onMessage: (frame) => inFrames.see(frame),
      filter(record, frame) {
        const isIn = passes(record, frame);
        hasPassed ||= isIn;
        if (isIn) inRecords.see(record);
        replay = isIn && !isNew(record) ? record : undefined;
        return isIn && replay === undefined;
      },
      records: records || undefined,
      key: keyOf,
      value: value || undefined,
      time: time || undefined,
      timeUnit: form.timeUnit as ConnectOptions['timeUnit'],
      id: id || undefined,
    },
  };
}

/** A saved history to look at, with no feed. */
export function savedSource(saved: SavedFeed): Source {
  // Prices differ by far less than the default 1%.
  const view = {
    title: saved.name,
    isShop: false,
    hasValue: false,
    hasGroup: false,
    hasDistinct: false,
    accuracy: 0.0001,
  };
  return { view, saved, fields: {}, buckets: BUCKETS, read: () => ({ options: {}, markProgress() {} }) };
}

export function ownSource(typed: OwnFeed): Source {
  const form = Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, text.trim()])) as OwnFeed;
  const { address, key, group, value, distinct } = form;
  if (!/^wss?:\/\/./i.test(address) || !URL.canParse(address)) {
    throw new Error('The address must be like wss://example.com/trades or ws://localhost:8080.');
  }
  const passes = parseCondition(form.only);
  const { host, pathname } = new URL(address);
  // The query is left out, since a token there gets renewed.
  const name = form.name || `${host}${pathname.replace(/\/$/, '')} (${value || 'counted'})`;
  const source = savedSource({ storageKey: `feed:${name}`, name, form });
  const hasValue = value !== '';
  const [valueOf, itemOf] = [value, distinct].map(pathReader);
  return {
    ...source,
    view: { ...source.view, title: form.name || host, hasValue, hasGroup: group !== '', hasDistinct: distinct !== '' },
    earlierKey: earlierKeyOf(typed),
    address,
    fields: {
      key: key ? pathReader(key) : undefined,
      group: group ? pathReader(group) : undefined,
      // A record with no value is no event, so its item must not make it one.
      distinct: distinct
        ? (record) => (!hasValue || (valueOf(record) ?? '') !== '' ? itemOf(record) : undefined)
        : undefined,
      price: value || undefined,
    },
    read: (progress) => read(form, passes, progress),
  };
}
