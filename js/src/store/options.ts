// A restored object has its stored options, which may no longer be the program's.
import { isWindrowError } from '../errors.js';
import type { Header } from '../snapshot/header.js';
import type { Keepable } from './types.js';

type Mergeable = Keepable & { merge?(other: unknown): void; clear?(): void };

export interface Difference {
  /** The options that differ, in words. */
  names: string;
  /** Whether what is stored means something else under the new ones. */
  isOtherObject: boolean;
}

function optionsOf(object: Keepable): Header['options'] {
  try {
    // As docs/snapshots.md has it. The core's own reader would bring a second engine with it.
    const bytes = object.snapshot() as Uint8Array;
    const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(8, true);
    const { options } = JSON.parse(new TextDecoder().decode(bytes.subarray(12, 12 + length))) as Header;
    // A clock changes by itself, at the first event that has no time.
    return { ...options, clock: undefined };
  } catch {
    // An object of the caller's own.
    return {};
  }
}

function refusesToMerge(restored: Mergeable, blank: Mergeable): boolean {
  try {
    blank.clear?.();
    restored.merge?.(blank);
    return false;
  } catch (error) {
    return isWindrowError(error) && error.code === 'WINDROW_OPTIONS_DIFFER';
  }
}

/** It disposes of `blank`, a new object. */
export function differenceOf(restored: Keepable, blank: Keepable): Difference | undefined {
  const [stored, wanted] = [optionsOf(restored), optionsOf(blank)];
  const names = Object.keys({ ...stored, ...wanted })
    .filter((name) => JSON.stringify(stored[name]) !== JSON.stringify(wanted[name]))
    .join(', ');
  const difference = names ? { names, isOtherObject: refusesToMerge(restored, blank) } : undefined;
  blank.dispose?.();
  return difference;
}
