// Alerts by their definition: every instant is looked at, over a list of all the events.

const MEASURES = { n: 'count()', top: 'max(x)', total: 'sum(x)' };
const CONDITIONS = {
  'top > 6': (row) => row.top > 6,
  'n >= 2 && total < 12': (row) => row.n >= 2 && row.total < 12,
  'total / n <= 4': (row) => row.total / row.n <= 4,
  'n < 3': (row) => row.n < 3,
};

function measuresOf(events) {
  const xs = events.map(({ x }) => x);
  return { n: xs.length, top: Math.max(...xs), total: xs.reduce((a, b) => a + b, 0) };
}

/**
 * Each rule has `name`, `by`, `matches(event)`, `when` or `silent`, `for`, `after(time)`, which gives the next instant,
 * and `starts`, which give where each span starts at an instant. `isLate(time, now)` says which events are dropped.
 */
class AlertModel {
  now = -Infinity;
  events = [];
  changes = [];

  constructor(rules, isLate) {
    this.rules = rules.map((rule) => ({ ...rule, active: new Map() }));
    this.isLate = isLate;
  }

  push(event) {
    this.advance(event.at);
    if (!this.isLate(event.at, this.now)) this.events.push(event);
  }

  advance(time) {
    for (const rule of this.rules) rule.due ??= rule.after(time);
    for (;;) {
      const rule = this.rules.reduce((a, b) => (b.due < a.due ? b : a));
      if (rule.due > time) break;
      this.look(rule, rule.due);
      rule.due = rule.after(rule.due);
    }
    this.now = Math.max(this.now, time);
  }

  delete(key) {
    this.events = this.events.filter((event) => Object.keys(key).some((name) => event[name] !== key[name]));
  }

  look(rule, time) {
    const { name: alert, by, active } = rule;
    const groups = new Map([...active.keys()].map((id) => [id, []]));
    for (const event of this.events.filter(rule.matches)) {
      const id = by.map((name) => event[name]).join();
      groups
        .set(id, groups.get(id) ?? [])
        .get(id)
        .push(event);
    }
    const starts = rule.starts.map((start) => start(time));
    for (const id of [...groups.keys()].sort()) {
      const key = Object.fromEntries(by.map((name, i) => [name, id.split(',')[i]]));
      const events = groups.get(id);
      const rows = starts.map((start) => measuresOf(events.filter(({ at }) => at >= start)));
      const holds = rule.silent
        ? events.length > 0 && events.every(({ at }) => time - at >= rule.silent)
        : rows.every((row) => row.n > 0 && CONDITIONS[rule.when](row));
      const row = rows[0].n > 0 ? { ...key, ...rows[0] } : null;
      if (!holds) {
        if (active.get(id)?.state === 'firing') this.changes.push({ alert, state: 'resolved', key, time, row });
        active.delete(id);
        continue;
      }
      if (!active.has(id)) active.set(id, { alert, key, state: 'pending', since: time });
      if (active.get(id).state === 'firing' || time - active.get(id).since < rule.for) continue;
      active.set(id, { alert, key, state: 'firing', since: time });
      this.changes.push({ alert, state: 'firing', key, time, row });
    }
  }

  alerts() {
    return this.rules.flatMap(({ active }) => [...active.keys()].sort().map((id) => active.get(id)));
  }
}

module.exports = { AlertModel, CONDITIONS, MEASURES };
