import { parseInteger, type Options } from '../input/options.js';
import type { Refusal } from '../intake.js';
import type { AtOnce } from './callbacks.js';
import type { CubeRoute } from './cube-route.js';
import { Delivery } from './delivery.js';
import { planRoutes, type Plan } from './plan.js';
import { type Id, parseId, RecentIds, type Scope } from './recent-ids.js';
import type { Reporter } from './reporter.js';
import type { Route } from './route.js';
import { type Field, parseField, Row, UNPARSED } from './row.js';
import type { FeedState, TargetCounters } from './types.js';
import { Unmatched, type Watch } from './unmatched.js';

/** Records in, events out: filters them, drops repeats, and passes the rest to every route. */
export class Dispatch {
  readonly row = new Row();
  readonly unmatched: Unmatched;
  position: unknown = undefined;

  private readonly routes: readonly Route[];
  private readonly cubes: readonly CubeRoute[];
  private readonly filter: Plan['filter'];
  private readonly idScope: Plan['idScope'];
  private readonly idField: Field | undefined;
  private readonly positionField: Field | undefined;
  private readonly watch: Watch;
  private readonly idWatch: Watch;
  private readonly ids: RecentIds;
  private readonly delivery: Delivery;
  // Of the current record.
  private failure: Refusal | undefined = undefined;
  private lacksValue = false;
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
    this.cubes = plan.cubes;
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
    for (const cube of this.cubes) all[cube.outlet.index] = cube.countersOf(cube.outlet);
    return all;
  };

  preferLiveClocks(): void {
    for (const route of this.routes) for (const { intake } of route.outlets) intake.preferLiveClock();
    for (const { outlet } of this.cubes) outlet.intake.preferLiveClock();
  }

  /** Takes the record that is in the row. */
  take(): void {
    const { row, routes, cubes, reporter } = this;
    try {
      if (!this.passesFilter()) return reporter.skip('filtered', row);
    } catch (error) {
      return reporter.invalidRecord(() => error, row);
    }
    this.failure = undefined;
    this.lacksValue = false;
    let isBatched = false;
    let hasValue = false;
    let isForCube = false;
    for (let i = 0; i < routes.length; i++) {
      if (this.stage(routes[i])) hasValue = true;
      isBatched ||= routes[i].staged;
    }
    for (let i = 0; i < cubes.length; i++) if (this.stage(cubes[i])) isForCube = true;

    this.scope = undefined;
    if ((isBatched || isForCube) && this.idField !== undefined && !this.isNew(this.idField)) return;
    const lacksId = this.idField !== undefined && this.scope === undefined;
    const isInCube = isForCube && this.pushToCubes(lacksId);
    const isEvent = hasValue || isInCube;
    if (isEvent) reporter.counters.events++;
    if (isBatched) this.addToBatch(isEvent, isInCube, lacksId);
    else if (!isInCube && this.scope !== undefined) this.ids.forget(this.scope, this.id as Id);

    if (this.failure !== undefined) reporter.invalidRecord(this.failure, row);
    else if (!isEvent) reporter.skip(this.lacksValue ? 'no-value' : 'filtered', row);
    if (this.delivery.isFull || this.ids.isFull) this.flush();
  }

  flush(): void {
    const { cubes } = this;
    this.delivery.run();
    if (this.ids.isFull) this.ids.makeRoom();
    for (let i = 0; i < cubes.length; i++) {
      try {
        cubes[i].outlet.intake.finish();
      } catch (error) {
        this.reporter.throwLater(error);
      }
    }
  }

  private passesFilter(): boolean {
    const { row, filter, positionField } = this;
    // A function may add fields to the record, so it comes before they are read.
    const isFiltered = filter !== undefined && filter.isFunction && !filter.passes();
    if (row.record !== UNPARSED && (!isFiltered || positionField !== undefined)) row.fillFromRecord();
    if (positionField !== undefined) {
      if (this.watch.isActive) this.watch.look();
      this.position = row.get(positionField) ?? this.position;
    }
    return !isFiltered && (filter === undefined || filter.isFunction || filter.passes());
  }

  /** Says whether the route has a value in the record. */
  private stage(route: Route | CubeRoute): boolean {
    const passedOver = route.stage();
    if (passedOver === undefined) return true;
    if (passedOver === 'no-value') this.lacksValue = true;
    else if (passedOver !== 'filtered') this.failure ??= passedOver;
    return false;
  }

  /** Says whether any took it. */
  private pushToCubes(lacksId: boolean): boolean {
    const { cubes } = this;
    let isTaken = false;
    for (let i = 0; i < cubes.length; i++) {
      const taken = cubes[i].hasValue && cubes[i].push(lacksId);
      if (taken === true) isTaken = true;
      else if (taken !== false) this.failure ??= taken;
    }
    return isTaken;
  }

  private addToBatch(isEvent: boolean, isInCube: boolean, lacksId: boolean): void {
    const batched = this.delivery.add(this.row, lacksId);
    if (isInCube) batched.takers++;
    batched.isEvent = isEvent;
    batched.isReported = this.failure !== undefined;
    batched.scope = this.scope;
    batched.id = this.id ?? '';
  }

  /** Remembers the record's id. A record that is not new has been counted and reported. */
  private isNew(idField: Field): boolean {
    const { row, ids, reporter } = this;
    try {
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
      for (const route of [...this.routes, ...this.cubes]) route.discard('invalid');
      reporter.invalidRecord(() => error, row);
      return false;
    }
    for (const route of [...this.routes, ...this.cubes]) route.discard('duplicate');
    reporter.skip('duplicate', row);
    return false;
  }
}
