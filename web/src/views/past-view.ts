import { memoryUsage } from 'windrow';
import { MONTH, TIERS, type PastChoice, type PastView, type Range, type Spans } from '../protocol';
import { answerOf } from './answer';
import { whereOf } from './cubes';
import type { Past } from './past';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
// A keep of three months is 92 days, their longest.
const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, mo: (92 * DAY) / 3 };
const lengthOf = (text: string): number => parseInt(text) * UNITS[text.replace(/\d+/, '')];
const LEVELS = Object.entries(TIERS).map(([width, keep]) => ({ width: lengthOf(width), keep: lengthOf(keep) }));

type Cell = Range & Record<'mean' | 'min' | 'max', number | null>;

/** With an empty span wherever there are no events. */
function seriesOf(cells: Cell[], { from, to }: Range): PastView['series'] {
  const empty = { mean: null, min: null, max: null };
  const spans = cells.flatMap((cell, i) => {
    const before = cells[i - 1]?.to ?? from;
    return before < cell.from ? [{ from: before, to: cell.from, ...empty }, cell] : cell;
  });
  const end = spans.at(-1)?.to ?? from;
  if (end < to) spans.push({ from: end, to, ...empty });
  const names = ['from', 'to', 'mean', 'min', 'max'] as const;
  return Object.fromEntries(names.map((name) => [name, spans.map((span) => span[name])])) as PastView['series'];
}

/** The closed drawers of each tier, empty ones too. `midnight` lays the grid. */
function tiersOf(cells: Cell[], now: number, midnight: number): Spans<'mean'>[] {
  const floor = (time: number, width: number): number => midnight + Math.floor((time - midnight) / width) * width;
  let end = floor(now, SECOND);
  return LEVELS.map(({ width, keep }, level) => {
    const start = floor(now - keep, LEVELS[level + 1]?.width ?? width);
    const from = Array.from({ length: (end - start) / width }, (_, i) => start + i * width);
    const mean = from.map((): number | null => null);
    for (const cell of cells) {
      const slot = Math.floor(((cell.from + cell.to) / 2 - start) / width);
      if (slot in mean) mean[slot] = cell.mean;
    }
    end = start;
    return { from, to: from.map((time) => time + width), mean };
  });
}

export function pastView(
  past: Past,
  { where, span, range }: PastChoice,
  rate: number,
): Omit<PastView, 'source' | 'isFollower' | 'savedAt'> {
  const { cube, notes } = past;
  past.track();
  const wall = Date.now();
  cube.advance(wall);
  const now = Math.floor(cube.now / SECOND + 1) * SECOND;
  const whole = { from: now - (span === 'tilted' ? MONTH : span), to: now };
  const asked = range ?? whole;
  const ask = ({ from, to }: Range) => answerOf(past, where, { from, to });

  // A sender's clock may be past a midnight that the browser's has not reached.
  const periodOf = (period: string, ago: number): Range => {
    const isEarly = cube.total({ period, measures: [] }).from > wall;
    const { from, to } = cube.total({ period, ago: ago + Number(isEarly), measures: [] });
    return { from, to };
  };
  const days = Array.from({ length: 31 }, (_, i) => periodOf('1d', 30 - i)).map((day) => ({
    ...day,
    answer: ask(day),
  }));

  // Where a cell is wider than `every`, its row is the cell.
  const cellsOf = (every: number, within?: Range): Cell[] =>
    cube.rows({ by: [], where: whereOf(where), every, ...within, measures: ['mean', 'min', 'max'] });
  const cells = cellsOf(SECOND);
  const grain = span === 'tilted' ? SECOND : (LEVELS.find(({ keep }) => keep >= span)?.width ?? DAY);
  const drawn = grain === SECOND ? cells : cellsOf(Math.min(grain, HOUR), { from: whole.from - DAY, to: now + DAY });

  const all = cube.total({ measures: ['count'] });
  const isUnheard = !notes.isHeard && notes.heardUntil > -Infinity;
  return {
    now,
    where,
    span,
    series: seriesOf(
      drawn.filter(({ to }) => to > whole.from),
      whole,
    ),
    start: all.count ? all.from : null,
    syntheticUntil: notes.syntheticUntil,
    gaps: [...notes.gaps, ...(isUnheard ? [{ from: notes.heardUntil, to: now }] : [])],
    selected: range !== null,
    asked,
    answer: ask(asked),
    timeZone: notes.timeZone,
    periods: { today: days[30].answer, yesterday: days[29].answer, month: ask(periodOf('1mo', 0)) },
    days,
    tiers: tiersOf(cells, cube.now, days[30].from),
    keys: past.keys(),
    size: {
      events: all.count ?? 0,
      rate,
      snapshotBytes: past.bytes,
      moduleBytes: memoryUsage().used,
    },
  };
}
