// Events with two dimensions, and random questions about them with the plain-list meaning of each.
const { delayed, orderedEvents } = require('./data.cjs');
const { byKey } = require('./oracle.cjs');

const DIMENSIONS = ['route', 'status'];
const ROUTES = ['/', '/a|b', '', '__proto__', 'ünï', 7];
const STATUSES = [200, 500, '200', -0.5];

/** No two share a time, so `first` and `last` have one answer. A tenth come up to `lateBy` late. */
function requests(random, length, { lateBy = 0, ...more } = {}) {
  const events = delayed(random, orderedEvents(random, length, more), 0.1, lateBy);
  const taken = new Set();
  return events.map(({ time, ...event }) => {
    while (taken.has(time)) time++;
    taken.add(time);
    const key = { route: ROUTES[Math.floor(random() ** 2 * ROUTES.length)], status: random.pick(STATUSES) };
    return { ...event, key, time };
  });
}

/** A `where`, and the test of a key that it stands for. */
function someWhere(random) {
  const [route, statuses] = [random.pick([...ROUTES, 'unknown']), random.shuffled(STATUSES).slice(random.int(1, 4))];
  const isOther = (key) => key.route !== route;
  return random.pick([
    [undefined, () => true],
    [{ route }, (key) => key.route === route],
    [{ status: [...statuses, ...statuses] }, (key) => statuses.includes(key.status)],
    [{ status: statuses, route }, (key) => key.route === route && statuses.includes(key.status)],
    [isOther, isOther],
  ]);
}

const someBy = (random) => random.pick([undefined, ['route'], ['status'], ['status', 'route']]);

/** `[{ key, events }]`, ordered by key. */
function grouped(events, by = DIMENSIONS) {
  const groups = new Map();
  for (const event of events) {
    const key = Object.fromEntries(by.map((name) => [name, event.key[name]]));
    const text = JSON.stringify(key);
    if (!groups.has(text)) groups.set(text, { key, events: [] });
    groups.get(text).events.push(event);
  }
  return [...groups.values()].sort((a, b) => by.map((name) => byKey(a.key[name], b.key[name])).find(Boolean));
}

/** What `top('max', n)` gives for those. */
function topByMax(groups, n) {
  const scored = groups.map(({ key, events }) => ({ key, value: Math.max(...events.map(({ x }) => x ?? -Infinity)) }));
  return scored
    .filter(({ value }) => value > -Infinity)
    .sort((a, b) => b.value - a.value)
    .slice(0, n);
}

module.exports = { DIMENSIONS, requests, someWhere, someBy, grouped, topByMax };
