import { loadProgram } from '../../bridge/program.js';
import type { DimensionKeys } from '../../keys/dimension-keys.js';
import { NO_SLOT } from '../../keys/keys.js';
import type { CubeStream } from '../schema.js';
import type { Finding } from './condition.js';
import { type GroupKey, idOf, keyOf } from './groups.js';
import type { Rule } from './options.js';

/** Of a group's keys that have left the cube, at least so many of the newest are remembered, for `delete`. */
const EXPIRED_KEYS_KEPT = 64;

interface HeardKey {
  id: string;
  newest: number;
  group: HeardGroup;
}

interface HeardGroup {
  id: string;
  /** NaN once it has been forgotten. */
  newest: number;
  keys: HeardKey[];
  /** With more keys than this, it is time to forget some. */
  room: number;
}

/** An alert's `silent`: the newest time of each group, which outlasts its keys. It keeps at most `maxKeys` groups. */
export class Silence {
  private readonly keys: DimensionKeys;
  private readonly heardKeys = new Map<string, HeardKey>();
  private readonly groups = new Map<string, HeardGroup>();
  /** `null` for a key that `where` leaves out. */
  private bySlot: (HeardKey | null | undefined)[] = [];
  /** Groups with the times that they had when they were sorted, the longest silent last. */
  private nextToGo: [HeardGroup, number][] = [];

  constructor(
    private readonly stream: CubeStream,
    private readonly rule: Rule,
  ) {
    this.keys = stream.keys as DimensionKeys;
  }

  find(instant: number): Finding {
    const finding: Finding = { holding: [], steadyUntil: Infinity };
    for (const { id, newest } of this.groups.values()) {
      const from = newest + this.rule.silent;
      if (from <= instant) finding.holding.push(id);
      else if (from < finding.steadyUntil) finding.steadyUntil = from;
    }
    return finding;
  }

  hear(slot: number, time: number): void {
    const heard = this.bySlot[slot];
    if (heard === null) return;
    if (heard !== undefined && !Number.isNaN(heard.group.newest)) return this.raise(heard, time);
    while (this.bySlot.length < slot) this.bySlot.push(undefined);
    this.bySlot[slot] = this.hearKey(this.keys.keyOf(slot) as GroupKey, time);
  }

  hearKey(key: GroupKey, time: number): HeardKey | null {
    const id = idOf(this.keys.names, key);
    let heard = this.heardKeys.get(id);
    if (!heard) {
      if (!this.isWatched(key)) return null;
      const group = this.groupFor(key);
      if (group.keys.length >= group.room) this.forgetExpiredKeys(group);
      this.heardKeys.set(id, (heard = { id, newest: time, group }));
      // Most groups have one key, and an array that is pushed to takes room for many.
      if (group.keys.length === 0) group.keys = [heard];
      else group.keys.push(heard);
    }
    this.raise(heard, time);
    return heard;
  }

  release(slot: number): void {
    if (slot < this.bySlot.length) this.bySlot[slot] = undefined;
  }

  delete(key: GroupKey): boolean {
    const heard = this.heardKeys.get(idOf(this.keys.names, key));
    if (!heard) return false;
    const { group } = heard;
    this.heardKeys.delete(heard.id);
    group.keys.splice(group.keys.indexOf(heard), 1);
    if (group.keys.length === 0) this.forget(group);
    else group.newest = group.keys.reduce((most, { newest }) => Math.max(most, newest), -Infinity);
    return true;
  }

  /** The id and the newest time of each key. */
  list(): Iterable<{ id: string; newest: number }> {
    return this.heardKeys.values();
  }

  /** Takes any later time for this one. */
  limitTo(time: number): void {
    for (const heard of [...this.heardKeys.values(), ...this.groups.values()])
      heard.newest = Math.min(heard.newest, time);
  }

  clear(): void {
    this.heardKeys.clear();
    this.groups.clear();
    this.bySlot = [];
    this.nextToGo = [];
  }

  private raise(heard: HeardKey, time: number): void {
    if (time > heard.newest) heard.newest = time;
    if (time > heard.group.newest) heard.group.newest = time;
  }

  private isWatched(key: GroupKey): boolean {
    const { where = {} } = this.rule;
    if (typeof where !== 'string') return Object.entries(where).every(([name, values]) => values.includes(key[name]));
    const condition = this.stream.schema.questions.where(where);
    return condition.select(loadProgram, [0], (dimension) => key[this.keys.names[dimension]]).length > 0;
  }

  private groupFor(key: GroupKey): HeardGroup {
    const id = idOf(this.rule.by, key);
    let group = this.groups.get(id);
    if (group) return group;
    while (this.groups.size >= this.keys.max) this.forgetLongestSilent();
    this.groups.set(id, (group = { id, newest: -Infinity, keys: [], room: 2 * EXPIRED_KEYS_KEPT }));
    return group;
  }

  private forgetLongestSilent(): void {
    if (this.nextToGo.length === 0) {
      this.nextToGo = Array.from(this.groups.values(), (group) => [group, group.newest]);
      this.nextToGo.sort((a, b) => a[1] - b[1]).reverse();
    }
    const [group, newest] = this.nextToGo.pop() as [HeardGroup, number];
    if (group.newest === newest) this.forget(group);
  }

  private forget(group: HeardGroup): void {
    for (const { id } of group.keys) this.heardKeys.delete(id);
    this.groups.delete(group.id);
    group.newest = NaN;
  }

  private forgetExpiredKeys(group: HeardGroup): void {
    let expired = 0;
    const isKept = ({ id }: HeardKey): boolean =>
      this.keys.find(keyOf(this.keys.names, id)) !== NO_SLOT ||
      ++expired <= EXPIRED_KEYS_KEPT ||
      !this.heardKeys.delete(id);
    group.keys = group.keys.sort((a, b) => b.newest - a.newest).filter(isKept);
    group.room = 2 * Math.max(group.keys.length, EXPIRED_KEYS_KEPT);
  }
}
