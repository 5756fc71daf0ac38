import type { ConnectOptions } from 'windrow/feed';
import type { OwnFeed } from '../protocol';
import type { Row, Source } from './source';

function valueAt(source: unknown, path: string): unknown {
  return path.split('.').reduce((found, name) => (found as Row | null | undefined)?.[name], source);
}

/** Reads `path=text`. The path is looked for in the record, then in its frame. */
function parseCondition(condition: string): ConnectOptions['filter'] {
  const parts = /^([^=]+?)\s*=+\s*(.*)$/s.exec(condition);
  if (!parts) throw new Error('Write “Only where” as a path, an equals sign and a value, like type=trade.');
  const [, path, wanted] = parts;
  return (record, frame) => String(valueAt(record, path) ?? valueAt(frame, path)) === wanted;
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

function parseHost(address: string): string {
  if (/^wss?:\/\/./i.test(address) && URL.canParse(address)) return new URL(address).host;
  throw new Error('The address must be like wss://example.com/trades or ws://localhost:8080.');
}

/** Tells feeds apart without storing an address, which may hold a token. */
function fingerprint(text: string): string {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16);
}

export function ownSource(form: OwnFeed): Source {
  const field = (name: keyof OwnFeed): string | undefined => form[name].trim() || undefined;
  const address = form.address.trim();
  const [only, ping] = [field('only'), field('ping')];
  return {
    address,
    host: parseHost(address),
    storageKey: `own-${fingerprint(JSON.stringify(form))}`,
    // Prices differ by far less than the default 1%.
    accuracy: 0.0001,
    hasDistinct: field('distinct') !== undefined,
    distinct: field('distinct'),
    options: {
      subscribe: parseMessages(form.subscribe.trim()),
      ping: ping === undefined ? undefined : { message: ping, every: '20s' },
      filter: only === undefined ? undefined : parseCondition(only),
      records: field('records'),
      key: field('key'),
      value: field('value'),
      time: field('time'),
      timeUnit: field('timeUnit') as ConnectOptions['timeUnit'],
      id: field('id'),
    },
  };
}
