import { parseInteger, type Options } from '../input/options.js';
import type { AtOnce } from './callbacks.js';
import { Delivery } from './delivery.js';
import { planRoutes, type Plan } from './plan.js';
import { type Id, parseId, RecentIds, type Scope } from './recent-ids.js';
import type { Reporter } from './reporter.js';
import type { Route } from './route.js';
import { type Field, parseField, Row, UNPARSED } from './row.js';
import type { FeedState, SkipReason, TargetCounters } from './types.js';
import { Unmatched, type Watch } from './unmatched.js';

/** Records in, events out: filters them, drops repeats, and passes the rest to every route. */
export class Dispatch {
  readonly row = new Row();
  readonly unmatched: Unmatched;
  position: unknown = undefined;

  private readonly routes: readonly Route[];
  private readonly filter: Plan['filter'];
  private readonly idScope: Plan['idScope'];
  private readonly idField: Field | undefined;
  private readonly positionField: Field | undefined;
  private readonly watch: Watch;
  private readonly idWatch: Watch;
  private readonly ids: RecentIds;
  private readonly delivery: Delivery;
  /** Of the current record, if it has an id. */
  private scope: Scope | undefined = undefined;
  private id: Id | undefined = undefined;

  constructor(
    options: Options,
    atOnce: AtOnce,
    private readonly reporter: Reporter,
  ) {
    const { row } = this;
    const { maxIds = 100_000, state } = options;
    this.unmatched = new Unmatched(() => reporter.sourceOf(row), reporter.tell);
    const plan = planRoutes(options, atOnce, { row, reporter, unmatched: this.unmatched });
    this.routes = plan.routes;
    this.filter = plan.filter;
    this.idScope = plan.idScope;

    const fields = atOnce(options, ['id', 'position']);
    [this.idField, this.positionField] = ['id', 'position'].map((name) => {
      const source = parseField(fields[name], name);
      return source && row.field(source, 'id');
    });
    this.watch = this.unmatched.watch(row, [['a position', this.positionField]]);
    const id = { what: 'an id', effect: ', so a replay would count twice', isFound: () => this.id !== undefined };
    this.idWatch = this.unmatched.watchFor(this.idField ? [{ ...id, path: this.idField.path }] : [], 'events');

    this.ids = new RecentIds(parseInteger(maxIds, 'maxIds', 1, 10_000_000));
    this.delivery = new Delivery(this.routes, this.ids, reporter);
    if (state === undefined) return;
    this.ids.load((state as Partial<FeedState> | null)?.ids);
    this.position = (state as FeedState).position;
  }

  readonly state = (): FeedState => ({ ids: this.ids.save(), position: this.position });

  readonly countersByTarget = (): TargetCounters[] => {
    const all: TargetCounters[] = [];
    for (const route of this.routes) for (const outlet of route.outlets) all[outlet.index] = route.countersOf(outlet);
    return all;
  };

  preferLiveClocks(): void {
    for (const route of this.routes) for (const { intake } of route.outlets) intake.preferLiveClock();
  }

  /** Takes the record that is in the row. */
  take(): void {
    const { row, routes, reporter } = this;
    try {
      if (!this.passesFilter()) return reporter.skip('filtered', row);
    } catch (error) {
      return reporter.invalidRecord(error, row);
    }
    let isStaged = false;
    let hasValue = false;
    let reason: SkipReason = 'filtered';
    let failure: { error: unknown } | undefined;
    for (let i = 0; i < routes.length; i++) {
      try {
        const passedOver = routes[i].stage();
        isStaged ||= routes[i].staged;
        if (passedOver === undefined) hasValue = true;
        else if (passedOver === 'no-value') reason = passedOver;
      } catch (error) {
        failure ??= { error };
      }
    }
    if (isStaged && this.idField !== undefined && !this.isNew(this.idField)) return;
    if (failure) reporter.invalidRecord(failure.error, row);
    else if (!hasValue) reporter.skip(reason, row);
    if (!isStaged) return;

    if (hasValue) reporter.counters.events++;
    const batched = this.delivery.add(row, this.idField !== undefined && this.id === undefined);
    batched.isEvent = hasValue;
    batched.isReported = failure !== undefined;
    batched.scope = this.scope;
    batched.id = this.id ?? '';
    if (this.delivery.isFull || this.ids.isFull) this.flush();
  }

  flush(): void {
    this.delivery.run();
    if (this.ids.isFull) this.ids.makeRoom();
  }

  private passesFilter(): boolean {
    const { row, filter, positionField } = this;
    // A function may add fields to the record, so it comes before they are read.
    const passes = filter === undefined || Boolean(filter(row.record, row.frame));
    if (row.record !== UNPARSED && (passes || positionField !== undefined)) row.fillFromRecord();
    if (this.watch.isActive) this.watch.look();
    if (positionField !== undefined) this.position = row.get(positionField) ?? this.position;
    return passes;
  }

  /** Remembers the record's id. A record that is not new has been counted and reported. */
  private isNew(idField: Field): boolean {
    const { row, ids, reporter } = this;
    try {
      this.scope = undefined;
      const id = (this.id = parseId(row.get(idField)));
      if (this.idWatch.isActive) this.idWatch.look();
      if (id === undefined) return true;
      const scope = (this.scope = this.idScope(ids.root));
      if (ids.add(scope, id)) return true;
      if (this.delivery.mayRefuseFirst(id)) {
        this.delivery.run();
        for (const route of this.routes) route.stageAgain();
        if (ids.add(scope, id)) return true;
      }
    } catch (error) {
      for (const route of this.routes) route.discard('invalid');
      reporter.invalidRecord(error, row);
      return false;
    }
    for (const route of this.routes) route.discard('duplicate');
    reporter.skip('duplicate', row);
    return false;
  }
}
