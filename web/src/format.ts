const NOTHING = '–';

/** Making a format is slow, so each is made once. */
function cached<Options, Format>(make: (options: Options) => Format): (options: Options) => Format {
  const made = new Map<string, Format>();
  return (options) => {
    const name = JSON.stringify(options);
    if (!made.has(name)) made.set(name, make(options));
    return made.get(name) as Format;
  };
}

const numbers = cached((options: Intl.NumberFormatOptions) => new Intl.NumberFormat('en-US', options));
const dates = cached((options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options));
const WHOLE = numbers({ maximumFractionDigits: 0 });
const ROUGH = numbers({ maximumSignificantDigits: 3 });
const TICK = numbers({ maximumSignificantDigits: 8 });
const COMPACT = numbers({ notation: 'compact', maximumSignificantDigits: 4 });
const MOMENT = dates({
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

const MOST_DIGITS = 8;
let decimals = 2;

/** From now on, values have as many decimals as these values of the feed's need, and at least cents. */
export function learnDecimals(values: readonly (number | null)[]): void {
  for (const value of values) {
    if (value === null || !Number.isFinite(value)) continue;
    const [digits, exponent] = Number(value.toPrecision(MOST_DIGITS)).toExponential().split('e');
    decimals = Math.min(20, Math.max(decimals, digits.replace(/\D/g, '').length - 1 - Number(exponent)));
  }
}

export function forgetDecimals(): void {
  decimals = 2;
}

type Rounding = 'floor' | 'ceil' | 'halfExpand';

function formatWith(value: number, fewest: number, most: number, roundingMode: Rounding): string {
  const size = Math.abs(value);
  const isExtreme = Number.isFinite(size) && (size >= 1e10 || (size > 0 && size < 1e-6));
  const options: Intl.NumberFormatOptions = isExtreme
    ? { notation: 'scientific', maximumFractionDigits: 3, roundingMode }
    : { minimumFractionDigits: fewest, maximumFractionDigits: most, roundingMode };
  return numbers(options).format(value).replace('E', 'e');
}

export function formatValue(value: number | null | undefined, rounding: Rounding = 'halfExpand'): string {
  if (value === null || value === undefined) return NOTHING;
  const magnitude = Math.floor(Math.log10(Math.abs(value))) + 1;
  if (!Number.isFinite(magnitude)) return formatWith(value, 2, 2, rounding);
  if (magnitude > 7) return formatWith(value, 0, 0, rounding);
  // A small mean or spread keeps three digits, and a large value does not show the noise of its last.
  const most = Math.min(20, Math.max(2, 3 - magnitude, Math.min(decimals, MOST_DIGITS - magnitude)));
  return formatWith(value, Math.min(most, decimals > 4 ? 2 : decimals), most, rounding);
}

/** For a measure, whose scale has nothing to do with the feed's values. */
export function formatFigure(value: number | null): string {
  if (value === null) return NOTHING;
  const magnitude = Math.floor(Math.log10(Math.abs(value) || 1)) + 1;
  const most = Math.min(20, Math.max(magnitude > 7 ? 0 : 2, 5 - magnitude));
  return formatWith(value, Number.isInteger(value) ? 0 : most, most, 'halfExpand');
}

/** A large sum goes without its cents. */
export const formatSum = (sum: number | null | undefined, rounding: Rounding = 'halfExpand'): string =>
  sum && Math.abs(sum) >= 1e5 ? formatWith(sum, 0, 0, rounding) : formatValue(sum, rounding);

/** Rounded outward, so that what is shown still holds the truth. */
export function formatBounds([low, high]: readonly [number, number], format: typeof formatValue): string {
  if (low === high) return format(low);
  if (low === -Infinity) return high === Infinity ? NOTHING : `at most ${format(high, 'ceil')}`;
  return high === Infinity ? `at least ${format(low, 'floor')}` : `${format(low, 'floor')} to ${format(high, 'ceil')}`;
}

export const formatCount = (count: number | null | undefined): string => WHOLE.format(count ?? 0);

export const formatRate = (rate: number | null | undefined): string =>
  ((rate ?? 0) < 100 ? ROUGH : WHOLE).format(rate ?? 0);

/** Short labels for an axis, unless that would make two of them alike. */
export function formatTicks(ticks: readonly number[]): string[] {
  if (ticks.some((tick) => Math.abs(tick) >= 1e15)) return ticks.map((tick) => formatValue(tick));
  const compact = ticks.map((tick) => COMPACT.format(tick));
  const large = ticks.some((tick) => Math.abs(tick) >= 1e4);
  return large && new Set(compact).size === ticks.length ? compact : ticks.map((tick) => TICK.format(tick));
}

function inUnits(amount: number, units: readonly (readonly [number, string])[]): string {
  const [size, name] = units.find(([size]) => amount >= size) ?? units[units.length - 1];
  return `${ROUGH.format(amount / size)} ${name}`;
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

export const formatAge = (age: number): string => (age <= 0 ? 'now' : `−${formatSpan(age)}`);

export const formatMoment = (time: number): string => (Number.isFinite(time) ? MOMENT.format(time) : NOTHING);

export const formatDay = (
  time: number,
  timeZone: string,
  options: Intl.DateTimeFormatOptions = { month: 'short', day: 'numeric' },
): string => dates({ ...options, timeZone }).format(time);

/** Shows a moment in the reader's zone, and keeps it exact in the markup. */
export function setMoment(target: HTMLTimeElement, time: number): void {
  const dateTime = Number.isFinite(time) ? new Date(time).toISOString() : '';
  if (target.dateTime === dateTime && target.textContent) return;
  target.dateTime = dateTime;
  target.textContent = formatMoment(time);
}
