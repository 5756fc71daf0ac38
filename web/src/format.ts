const NOTHING = '–';

const numbers = (options: Intl.NumberFormatOptions): Intl.NumberFormat => new Intl.NumberFormat('en-US', options);
const WHOLE = numbers({ maximumFractionDigits: 0 });
const CENTS = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const SMALL = numbers({ maximumSignificantDigits: 4 });
const ROUGH = numbers({ maximumSignificantDigits: 3 });
const ROUGHER = numbers({ maximumSignificantDigits: 2 });
const TICK = numbers({ maximumSignificantDigits: 8 });
const COMPACT = numbers({ notation: 'compact', maximumSignificantDigits: 4 });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

export function formatValue(value: number | null | undefined): string {
  if (value === null || value === undefined) return NOTHING;
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return WHOLE.format(value);
  if (size >= 1e12 || (size > 0 && size < 1e-6)) return value.toExponential(2).replace(/\.?0*e\+?/, 'e');
  if (size >= 1e5) return WHOLE.format(value);
  return (size >= 1 || size === 0 ? CENTS : SMALL).format(value);
}

export const formatCount = (count: number | null | undefined): string => WHOLE.format(count ?? 0);

export const formatRate = (rate: number | null | undefined): string =>
  ((rate ?? 0) < 100 ? ROUGH : WHOLE).format(rate ?? 0);

/** Short labels for an axis, unless that would make two of them alike. */
export function formatTicks(ticks: readonly number[]): string[] {
  const compact = ticks.map((tick) => COMPACT.format(tick));
  const large = ticks.some((tick) => Math.abs(tick) >= 1e4);
  return large && new Set(compact).size === ticks.length ? compact : ticks.map((tick) => TICK.format(tick));
}

function inUnits(amount: number, units: readonly (readonly [number, string])[], digits = ROUGH): string {
  const [size, name] = units.find(([size]) => amount >= size) ?? units[units.length - 1];
  return `${digits.format(amount / size)} ${name}`;
}

export const formatBytes = (bytes: number): string =>
  inUnits(bytes, [
    [1e12, 'TB'],
    [1e9, 'GB'],
    [1e6, 'MB'],
    [1e3, 'kB'],
    [1, 'B'],
  ]);

const SPAN_UNITS = [
  [86_400_000, 'd'],
  [3_600_000, 'h'],
  [60_000, 'min'],
  [1000, 's'],
] as const;

export const formatSpan = (milliseconds: number): string => inUnits(milliseconds, SPAN_UNITS);

export const formatRoughSpan = (milliseconds: number): string => inUnits(milliseconds, SPAN_UNITS, ROUGHER);

export const formatAge = (age: number): string => (age <= 0 ? 'now' : `−${formatSpan(age)}`);

export const formatMoment = (time: number): string => (Number.isFinite(time) ? MOMENT.format(time) : NOTHING);

/** Shows a moment in the reader's zone, and keeps it exact in the markup. */
export function setMoment(target: HTMLTimeElement, time: number): void {
  const dateTime = Number.isFinite(time) ? new Date(time).toISOString() : '';
  if (target.dateTime === dateTime) return;
  target.dateTime = dateTime;
  target.textContent = formatMoment(time);
}
