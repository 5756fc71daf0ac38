import { eventsOf, loadGate, storeGate } from '../clock/stored-gate.js';
import { memoryUsage } from '../bridge/module.js';
import type { StreamEvent } from '../input/batch.js';
import type { AnyKey, DimensionValue, Key } from '../input/key.js';
import { checkSize, damaged, seal } from '../snapshot/envelope.js';
import { loadFrame, storeFrame } from '../snapshot/frame.js';
import { type Header, type StoredClock, type StoredEvent, type StoredKey } from '../snapshot/header.js';
import { NO_SLOT } from '../keys/keys.js';
import type { Stream } from './stream.js';

// A stream to and from a snapshot.

/** With less than this in the module, no state can pass the limit, however packed it is. */
const SURELY_FITS = 2 ** 26;

function storedKey({ config: { dimensions } }: Stream, key: AnyKey): StoredKey {
  return dimensions?.map((name) => (key as Record<string, DimensionValue>)[name]) ?? (key as Key);
}

function loadedKey({ config: { dimensions, className } }: Stream, key: StoredKey): AnyKey {
  if (!Array.isArray(key) && !dimensions) return key;
  if (!Array.isArray(key) || key.length !== dimensions?.length) throw damaged('its keys do not fit its dimensions.');
  if (className !== 'Cube' && key.includes(null)) throw damaged('a key lacks a dimension.');
  return Object.fromEntries(dimensions.map((name, i) => [name, key[i]]));
}

export function storedClock(stream: Stream): StoredClock {
  const { clock, gate, config } = stream;
  const stored = ({ key, fields, time }: StreamEvent): StoredEvent => ({ key: storedKey(stream, key), fields, time });
  return {
    ...storeGate(clock, gate, stored),
    ...(config.spanIsText && { units: { isExplicit: config.isUnitExplicit } }),
  };
}

export function loadClock(stream: Stream, stored: StoredClock): void {
  const { clock, gate, config } = stream;
  const { units } = stored;
  const { columns, fields: count } = stream.schema.columns;
  const loaded = ({ key, fields, value = null, y = null, time }: StoredEvent): StreamEvent => {
    fields ??= [...[value, y].slice(0, columns), 0].slice(0, count);
    if (fields.length !== count) throw damaged('an event that waits has other fields.');
    return { key: loadedKey(stream, key), fields, time };
  };
  loadGate(clock, gate, stored, loaded);
  config.spanIsText = units !== undefined;
  config.isUnitExplicit = units?.isExplicit ?? true;
}

/** It reads no clock, so it closes no step: the restored object will, when it catches up. */
export function writeSnapshot(stream: Stream, ownState: () => unknown): Uint8Array<ArrayBuffer> {
  const { config, keys, items } = stream;
  // A refused call may have left steps that its clock closed, which a snapshot has no place for.
  stream.finish(stream.sync());
  if (items.entries().length > 0) stream.sweepItems();
  const engine = stream.sync();
  if (memoryUsage().used > SURELY_FITS) checkSize(engine.stateSize());
  const header: Header = {
    class: config.className,
    options: config.stored,
    clock: storedClock(stream),
    keys: keys ? Array.from(engine.liveSlots(), (slot) => storedKey(stream, keys.keyOf(slot))) : [],
    items: items.entries(),
    frame: config.isHistory ? storeFrame(engine, config, stream.clock.now) : undefined,
    own: ownState(),
  };
  return seal(header, engine.save());
}

/** Into a new stream. */
export function loadSnapshot(stream: Stream, header: Header, state: Uint8Array, version: number): void {
  const { keys, config, engine } = stream;
  // In the middle of a call there may be more than `maxKeys`, of which some are about to go.
  if (!keys && header.keys.length > 0) throw damaged('its keys are too many.');
  for (const key of header.keys.map((stored) => loadedKey(stream, stored))) {
    if (keys?.find(key) !== NO_SLOT) throw damaged('its keys repeat.');
    keys.add(key);
  }
  const { now, newest, projected } = header.clock;
  const times = [now, newest, projected, ...eventsOf(header.clock).map((event) => event.time)];
  if (times.some((time) => Math.abs(time) > config.timeLimit && time !== -Infinity))
    throw damaged('its clock is out of range.');
  if (config.isHistory) loadFrame(engine, config, header.frame, now);
  engine.load(state, version, keys ? header.keys.length : 1);
  if (engine.now() > now) throw damaged('its clock does not fit its state.');
  stream.items.load(header.items);
  loadClock(stream, header.clock);
}
