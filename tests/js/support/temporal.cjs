// The cells of a wall clock by Temporal's polyfill, as a second opinion on windrow's calendar.
const { Temporal } = require('@js-temporal/polyfill');

const MINUTE = 60_000;
const DAY = 86_400_000;
const WIDTHS = { '15m': 15 * MINUTE, '1h': 60 * MINUTE, '6h': 360 * MINUTE };
const STEPS = { '1d': { days: 1 }, '1w': { weeks: 1 }, '1mo': { months: 1 }, '3mo': { months: 3 }, '1y': { years: 1 } };

/** Days on which a zone did something odd. */
const ODD_DAYS = [
  ['an hour repeated', 'America/New_York', '2025-11-02'],
  ['an hour skipped', 'Europe/Berlin', '2024-03-31'],
  ['a half-hour zone in a leap year', 'Asia/Kolkata', '2024-02-29'],
  ['a 45-minute zone', 'Pacific/Chatham', '2023-09-24'],
  ['a half-hour shift back', 'Australia/Lord_Howe', '2024-04-07'],
  ['a half-hour shift on', 'Australia/Lord_Howe', '2024-10-06'],
  ['a midnight that does not exist', 'America/Sao_Paulo', '2017-10-15'],
  ['a midnight that comes twice', 'America/Havana', '2023-11-05'],
  ['a skipped day', 'Pacific/Apia', '2011-12-30'],
  ['an offset changed for good', 'Asia/Kathmandu', '1986-01-01'],
  ['a time before 1970', 'Europe/London', '1947-04-13'],
  ['a century with no leap day', 'UTC', '1900-03-01'],
];

const zoned = (time, zone) => Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);

/** Every moment when the clock reads a multiple of the width, or jumps from one such cell to another. */
function clockEdges(zone, width, from, to) {
  const edges = [];
  for (let at = zoned(from, zone); at && at.epochMilliseconds <= to;) {
    const next = at.getTimeZoneTransition('next');
    const [offset, end] = [at.offsetNanoseconds / 1e6, Math.min(next?.epochMilliseconds ?? Infinity, to + 1)];
    const first = Math.ceil((at.epochMilliseconds + offset) / width) * width - offset;
    for (let edge = first; edge < end; edge += width) edges.push(edge);
    const landed = next && end + next.offsetNanoseconds / 1e6;
    if (end <= to && Math.floor((end - 1 + offset) / width) !== Math.floor(landed / width)) edges.push(end);
    at = next;
  }
  return edges;
}

function dateEdges(zone, unit, from, to, firstDay) {
  let date = zoned(from, zone).toPlainDate();
  if (unit === '1w') date = date.subtract({ days: (date.dayOfWeek - firstDay + 7) % 7 });
  const months = { '1mo': 1, '3mo': 3, '1y': 12 }[unit];
  if (months) date = date.with({ day: 1, month: date.month - ((date.month - 1) % months) });
  const edges = [];
  for (; !(edges.at(-1) > to); date = date.add(STEPS[unit])) edges.push(date.toZonedDateTime(zone).epochMilliseconds);
  return edges;
}

/** The edges of the cells that hold `from`, `to` and all between. `firstDay` is 1 for Monday. */
function edgesOf(zone, unit, from, to, firstDay = 1) {
  const found = WIDTHS[unit]
    ? clockEdges(zone, WIDTHS[unit], from - DAY, to + DAY)
    : dateEdges(zone, unit, from, to, firstDay);
  const edges = [...new Set(found)];
  return edges.slice(
    edges.findLastIndex((edge) => edge <= from),
    edges.findIndex((edge) => edge > to) + 1,
  );
}

module.exports = { edgesOf, ODD_DAYS, Temporal, zoned };
