import type { CubeStream } from '../schema.js';
import type { AlertChange, AlertStatus } from '../types.js';
import { Condition } from './condition.js';
import { type GroupKey, Groups, keyOf } from './groups.js';
import { instantsAround } from './instants.js';
import type { Rule } from './options.js';
import { Silence } from './silence.js';

/** Of a group for which an alert holds. */
export interface Active {
  isFiring: boolean;
  /** When it began to hold, or if it is firing, when it fired. */
  since: number;
  /** The latest instant at which it held. */
  heldAt: number;
}

/** One alert: when it is next looked at, and the groups for which it is pending or firing. */
export class Alert {
  due = -Infinity;
  /** By the id of the group. */
  readonly active = new Map<string, Active>();
  readonly groups: Groups;
  readonly test: Condition | Silence;

  constructor(
    private readonly stream: CubeStream,
    readonly name: string,
    readonly rule: Rule,
  ) {
    this.groups = new Groups(stream, rule);
    this.test = rule.when === undefined ? new Silence(stream, rule) : new Condition(stream, rule, this.groups);
  }

  instantAfter(time: number): number {
    return instantsAround(this.stream, this.rule.every, time)[1];
  }

  /** Looks at the instant that is due, and passes over those up to `end` at which nothing can change. */
  look(end: number): AlertChange[] {
    const { active, rule, due: instant } = this;
    const { holding, steadyUntil } = this.test.find(instant);
    let changesAt = steadyUntil;
    const changed: string[] = [];
    for (const id of holding) {
      let state = active.get(id);
      if (!state) active.set(id, (state = { isFiring: false, since: instant, heldAt: instant }));
      state.heldAt = instant;
      if (state.isFiring) continue;
      if (state.since + rule.for <= instant) changed.push(id);
      else changesAt = Math.min(changesAt, state.since + rule.for);
    }
    if (active.size > holding.length) {
      for (const [id, { isFiring, heldAt }] of active) {
        if (heldAt === instant) continue;
        if (isFiring) changed.push(id);
        else active.delete(id);
      }
    }
    const [at, after] = instantsAround(this.stream, rule.every, Math.max(instant, Math.min(changesAt, end)));
    this.due = at > instant && at >= changesAt ? at : after;
    return changed.length > 0 ? this.change(changed, instant) : [];
  }

  statuses(): AlertStatus[] {
    return this.inOrder(this.active.keys()).map(([id, key]) => {
      const { isFiring, since } = this.active.get(id) as Active;
      return { alert: this.name, key, state: isFiring ? 'firing' : 'pending', since };
    });
  }

  private inOrder(ids: Iterable<string>): [id: string, key: GroupKey][] {
    const keyed = Array.from(ids, (id): [string, GroupKey] => [id, keyOf(this.rule.by, id)]);
    return keyed.sort((a, b) => this.groups.compare(a[1], b[1]));
  }

  private change(ids: readonly string[], time: number): AlertChange[] {
    const keyed = this.inOrder(ids);
    const rows = this.groups.rowsOf(
      keyed.map(([, key]) => key),
      time,
    );
    return keyed.map(([id, key], i) => {
      const fires = !this.active.get(id)?.isFiring;
      if (fires) this.active.set(id, { isFiring: true, since: time, heldAt: time });
      else this.active.delete(id);
      return { alert: this.name, state: fires ? 'firing' : 'resolved', key, time, row: rows[i] as AlertChange['row'] };
    });
  }
}
