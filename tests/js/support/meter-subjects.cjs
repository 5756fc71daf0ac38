// One face for the keyed classes and the cube, as they take the records of meter-model.cjs and give its results.
const { Cube, KeyedHistory, KeyedWindow, restore } = require('windrow');

const STATS = { rise: 'sum', joules: 'integral', mean: 'timeWeightedMean' };
const isHistory = (options) => Boolean(options.tiers ?? options.partition);
const only = (names, read) => Object.fromEntries(names.map((name) => [name, read(name) ?? NaN]));

class Subject {
  /** Each is `{ key, from, to, ...results }`. */
  steps = [];

  constructor(names, { reports, ...options }) {
    this.names = names;
    this.listeners = reports ? { onStep: (step) => this.steps.push(this.stepOf(step)) } : {};
    this.target = this.make({ clock: 'event', timeUnit: 'ms', maxAhead: Infinity, ...options, ...this.listeners });
  }

  restart() {
    const bytes = this.target.snapshot();
    this.target.dispose();
    this.target = restore(bytes, this.listeners);
  }

  /** Delivers runs of the records in all ways, with restarts between, and calls `afterRun` with each. */
  deliver(random, records, afterRun = () => {}) {
    for (let from = 0; from < records.length;) {
      const run = records.slice(from, (from += random.int(1, 12)));
      if (random() < 0.5) this.pushMany(run);
      else for (const record of run) this.push(record);
      if (random() < 0.2) this.restart();
      afterRun(run);
    }
  }

  /** With no key, all keys together. */
  namesFor(key) {
    return this.names.filter((name) => key !== undefined || name !== 'mean');
  }

  /** Compares the results that both have. */
  verify(actual, expected, where) {
    const names = this.names.filter((name) => name in expected);
    const [got, wanted] = [actual, expected].map((results) => ({ [where]: only(names, (name) => results[name]) }));
    expect(got).toEqualToRounding(wanted);
  }
}

class OfValues extends Subject {
  get field() {
    return this.names.includes('rise') ? 'total' : 'watts';
  }

  make({ counter = true, ...options }) {
    const stats = this.names.map((name) => STATS[name]);
    const Class = isHistory(options) ? KeyedHistory : KeyedWindow;
    return new Class({ ...options, stats, counter: this.field === 'total' && counter });
  }

  push(record) {
    this.target.push(record.key, record[this.field], record.time);
  }

  pushMany(records) {
    this.target.pushRows(records, { key: 'key', value: this.field, time: 'time' });
  }

  stepOf({ key, from, to, stats }) {
    return { key, from, to, ...only(this.names, (name) => stats[STATS[name]]) };
  }

  #ask(method, key, question) {
    const asked = { ...question, stats: this.namesFor(key).map((name) => STATS[name]) };
    return key === undefined ? this.target[`${method}All`](asked) : this.target[method](key, asked);
  }

  read(key, question) {
    const stats = this.#ask('read', key, question);
    return only(this.namesFor(key), (name) => stats[STATS[name]]);
  }

  query(key, question) {
    const { stats, from, to, exact } = this.#ask('query', key, question);
    return { from, to, exact, ...only(this.namesFor(key), (name) => stats[STATS[name]]) };
  }

  series(key, question) {
    const columns = this.#ask('series', key, question);
    return columns.from.map((from, i) => ({
      from,
      to: columns.to[i],
      ...only(this.namesFor(key), (name) => columns[STATS[name]][i]),
    }));
  }

  keysWithRows(question) {
    return this.target.groups(question).map(({ key }) => key);
  }
}

class OfRecords extends Subject {
  make({ counter = true, ...options }) {
    const rule = counter === 'signed' ? ", 'signed'" : counter.wrap ? `, ${counter.wrap}` : '';
    const measures = { rise: `sum(rise(total${rule}))`, joules: 'integral(watts)', mean: 'timeWeightedMean(watts)' };
    return new Cube({ ...options, time: 'time', dimensions: ['key'], measures });
  }

  push(record) {
    this.target.push(record);
  }

  pushMany(records) {
    this.target.pushMany(records);
  }

  stepOf(row) {
    return { ...row, ...only(this.names, (name) => row[name]) };
  }

  #asked(key, question) {
    return { ...question, measures: this.namesFor(key), where: key && { key } };
  }

  read(key, question) {
    return this.target.total(this.#asked(key, question));
  }

  query(key, question) {
    return this.read(key, question);
  }

  series(key, question) {
    return this.target.rows({ ...this.#asked(key, question), by: [], fill: 'empty' });
  }

  keysWithRows(question) {
    return this.target.rows(question).map(({ key }) => key);
  }
}

const SUBJECTS = [
  ['a counter', (options) => new OfValues(['rise'], options)],
  ['a gauge', (options) => new OfValues(['joules', 'mean'], options)],
  ['a cube of both', (options) => new OfRecords(['rise', 'joules', 'mean'], options)],
];

module.exports = { SUBJECTS };
