import { once } from 'node:events';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { lock } from 'proper-lockfile';
import type { Place, Saved } from './place.js';

/** A lock that has not been renewed for this long was left by a crash. */
const STALE = 3000;
const RENEWAL = 1000;
const RETRY = 200;

const codeOf = (error: unknown): unknown => (error as NodeJS.ErrnoException).code;

function parse(bytes: Uint8Array): Saved {
  try {
    return deserialize(bytes) as Saved;
  } catch {
    // A bare snapshot opens so. Anything else is for `open` to refuse.
    return { snapshot: bytes };
  }
}

/** A file, with a lock beside it. */
export function inFile(name: string): Place {
  const file = path.resolve(name);
  return {
    // A lock's time is rounded up to a second.
    patience: STALE + 1000 + 3 * RETRY,
    lease: STALE - RENEWAL,
    read: () =>
      fs.readFile(file).then(parse, (error) => (codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error))),
    async write(saved) {
      await fs.writeFile(`${file}.new`, serialize(saved), { flush: true });
      await fs.rename(`${file}.new`, file);
    },
    rename: (to) => fs.rename(file, path.resolve(path.dirname(file), path.basename(to))),
    remove: () => fs.rm(file, { force: true }),
    async lock({ signal, steal, onHeld }) {
      await fs.mkdir(path.dirname(file), { recursive: true });
      if (steal) await fs.rm(`${file}.lock`, { force: true, recursive: true });
      let onCompromised = (): void => {};
      const lost = new Promise<void>((resolve) => (onCompromised = resolve));
      while (!signal.aborted) {
        const release = await lock(file, { realpath: false, stale: STALE, update: RENEWAL, onCompromised }).catch(
          (error) => (codeOf(error) === 'ELOCKED' ? undefined : Promise.reject(error)),
        );
        if (!release) {
          await sleep(RETRY, undefined, { ref: false, signal }).catch(() => {});
          continue;
        }
        // The last holder finds out when it next renews the lock.
        if (steal) await sleep(1.5 * RENEWAL);
        // A writer that stalled in mid-write must not finish it later.
        await fs.rm(`${file}.new`, { force: true }).catch(() => {});
        if (signal.aborted) return release();
        onHeld();
        if (await Promise.race([lost, once(signal, 'abort')])) await release();
        return;
      }
    },
    onLeaving(save) {
      process.once('beforeExit', save);
      return () => process.off('beforeExit', save);
    },
  };
}
