import { eventsOf, loadGate, storeGate } from '../clock/stored-gate.js';
import { checked, native, receiveNumbers, receivePieces, withCopyInModule } from '../engine/module.js';
import type { StreamEvent } from '../input/batch.js';
import type { AnyKey, Key } from '../input/key.js';
import { checkSize, damaged, seal } from '../snapshot/envelope.js';
import { loadFrame, storeFrame } from '../snapshot/frame.js';
import { type Header, type StoredClock, type StoredEvent, type StoredKey, versionOf } from '../snapshot/header.js';
import { NO_SLOT } from './keys.js';
import type { Stream } from './stream.js';

// A stream to and from a snapshot.

/** With less than this in the module, no state can pass the limit, however packed it is. */
const SURELY_FITS = 2 ** 26;

function storedKey({ config: { dimensions } }: Stream, key: AnyKey): StoredKey {
  return dimensions?.map((name) => (key as Record<string, Key>)[name]) ?? (key as Key);
}

function loadedKey({ config: { dimensions } }: Stream, key: StoredKey): AnyKey {
  if (!Array.isArray(key) && !dimensions) return key;
  if (!Array.isArray(key) || key.length !== dimensions?.length) throw damaged('its keys do not fit its dimensions.');
  return Object.fromEntries(dimensions.map((name, i) => [name, key[i]]));
}

export function storedClock(stream: Stream): StoredClock {
  const { clock, gate, config } = stream;
  const stored = ({ key, value, y, time }: StreamEvent): StoredEvent => ({
    key: storedKey(stream, key),
    value,
    y,
    time,
  });
  return {
    ...storeGate(clock, gate, stored),
    ...(stream.lateBefore > 0 && { lateBefore: stream.lateBefore }),
    ...(config.spanIsText && { units: { isExplicit: config.isUnitExplicit } }),
  };
}

export function loadClock(stream: Stream, stored: StoredClock): void {
  const { clock, gate, config } = stream;
  const { units, lateBefore = 0 } = stored;
  const loaded = ({ key, value, y, time }: StoredEvent): StreamEvent => ({
    key: loadedKey(stream, key),
    value,
    y,
    time,
  });
  loadGate(clock, gate, stored, loaded);
  stream.lateBefore = lateBefore;
  config.spanIsText = units !== undefined;
  config.isUnitExplicit = units?.isExplicit ?? true;
}

/** It reads no clock, so it closes no step: the restored object will, when it catches up. */
export function writeSnapshot(stream: Stream): Uint8Array<ArrayBuffer> {
  const { config, keys, items } = stream;
  // A refused call may have left steps that its clock closed, which a snapshot has no place for.
  stream.finish(stream.sync());
  if (items.entries().length > 0) stream.sweepItems();
  const engine = stream.sync();
  if (native().usedBytes() > SURELY_FITS) checkSize(checked(native().stateSize(engine)));
  const header: Header = {
    class: config.className,
    options: config.stored,
    clock: storedClock(stream),
    keys: keys
      ? Array.from(
          receiveNumbers(() => native().sendSlots(engine)),
          (slot) => storedKey(stream, keys.keyOf(slot)),
        )
      : [],
    items: items.entries(),
    frame: config.isHistory ? storeFrame(engine, config, stream.clock.now) : undefined,
  };
  return seal(
    versionOf(header),
    header,
    receivePieces(() => native().sendState(engine)),
  );
}

/** Into a new stream. */
export function loadSnapshot(stream: Stream, header: Header, state: Uint8Array): void {
  const { keys, config, engine } = stream;
  if (header.keys.length > config.maxKeys) throw damaged('its keys are too many.');
  for (const key of header.keys.map((stored) => loadedKey(stream, stored))) {
    if (keys?.find(key) !== NO_SLOT) throw damaged('its keys repeat.');
    keys.add(key);
  }
  const { now, newest, projected } = header.clock;
  const times = [now, newest, projected, ...eventsOf(header.clock).map((event) => event.time)];
  if (times.some((time) => Math.abs(time) > config.timeLimit && time !== -Infinity))
    throw damaged('its clock is out of range.');
  if (config.isHistory) loadFrame(engine, config, header.frame, now);
  withCopyInModule(state, (copy) => native().load(engine, copy, keys ? header.keys.length : 1));
  if (native().now(engine) > now) throw damaged('its clock does not fit its state.');
  stream.items.load(header.items);
  loadClock(stream, header.clock);
}
