// Makes a scenario's calls on one build, under a mocked wall clock.
import { withoutCorrected } from './corrections.mjs';

/** Associative but not commutative, so it shows the order of the values too. */
const JOIN = { empty: () => '', unit: (value) => `${value};`, combine: (a, b) => a + b, finalize: (text) => text };

let wall = 0;
Date.now = () => wall;
performance.now = () => wall - 1.6e12;

const byKey = (a, b) => (`${typeof a} ${a}` < `${typeof b} ${b}` ? -1 : 1);

function columnOf({ events, typed }, field) {
  const column = events.map((event) => event[field]);
  if (typed && column.every((element) => typeof element === 'number')) return Float64Array.from(column);
  return typed && column.every((element) => typeof element === 'bigint') ? BigInt64Array.from(column) : column;
}

export function argumentsOf(call, { keyed, pairs, options }) {
  if (!call.events) return call.args;
  const timed = call.events.some(({ time }) => time !== undefined);
  if (call.name === 'rolling') {
    const columns = { ...(keyed && { by: columnOf(call, 'key') }), ...(pairs && { y: columnOf(call, 'y') }) };
    return [columnOf(call, 'x'), { ...options, ...columns, ...(timed && { times: columnOf(call, 'time') }) }];
  }
  const fields = [keyed && 'key', 'x', pairs && 'y', timed && 'time'].filter(Boolean);
  const isSingle = call.name === 'push' || call.name === 'pushPair';
  return fields.map((field) => (isSingle ? call.events[0][field] : columnOf(call, field)));
}

export class Player {
  steps = [];

  constructor(api, scenario) {
    Object.assign(this, { api, scenario });
    const { clock, step } = scenario.options;
    this.functions = {
      ...(clock === 'function' && { clock: () => wall }),
      ...(step && { onStep: (closed) => this.steps.push(closed) }),
    };
  }

  create() {
    const { className, options } = this.scenario;
    if (className === 'rolling') return this.api;
    if (className === 'CustomWindow') return new this.api.CustomWindow(JOIN, options);
    return new this.api[className]({ ...options, ...this.functions });
  }

  restore(bytes) {
    const restored = this.api.restore(bytes, this.functions);
    this.target.dispose();
    this.target = restored;
  }

  /** Gives the errors of the pushes into the other history. */
  merge({ calls, wall: wallAtMerge }) {
    const other = new Player(this.api, this.scenario);
    other.outcomeOf({ name: 'new', wall: calls[0]?.wall ?? wallAtMerge });
    const errors = calls.map((call) => other.outcomeOf(call).error);
    wall = wallAtMerge;
    this.target.merge(other.target);
    other.dispose();
    return errors;
  }

  resultOf(call, released) {
    const { name } = call;
    if (name === 'new') return void (this.target = this.create());
    if (name === 'dropped' || name === 'length') return this.target[name];
    if (name === 'keys') return this.target.keys().sort(byKey);
    if (name === 'merge') return this.merge(call);
    if (name.startsWith('restore')) {
      this.bytes = this.target.snapshot();
      return this.restore(name === 'restoreReleased' && released ? released.bytes : this.bytes);
    }
    return withoutCorrected(call, this.target[name](...argumentsOf(call, this.scenario)), this.scenario.options);
  }

  /** `released` is the player of the release, which has just made the same call. */
  outcomeOf(call, released) {
    wall = call.wall;
    const outcome = {};
    try {
      outcome.result = this.resultOf(call, released);
    } catch (error) {
      outcome.error = `${error.name} ${error.code ?? error.message}`;
    }
    if (this.steps.length === 0) return outcome;
    // Steps come oldest first, but the keys of one step in no promised order.
    const ends = this.steps.map(({ to }) => to);
    return { ...outcome, steps: this.steps.splice(0).sort((a, b) => a.to - b.to || byKey(a.key, b.key)), ends };
  }

  dispose() {
    this.target?.dispose?.();
  }
}
