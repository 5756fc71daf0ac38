import { byId, setText } from '../dom';
import { formatCount, formatRoughSpan } from '../format';
import type { Drawer, PastView } from '../protocol';
import { canvasFont, colour, tint } from '../theme';

const LABEL_WIDTH = 52;

function byLevel(drawers: readonly Drawer[]): Drawer[][] {
  const levels = Array.from({ length: (drawers[0]?.level ?? -1) + 1 }, (): Drawer[] => []);
  for (const drawer of drawers) levels[drawer.level]?.push(drawer);
  return levels;
}

/** Shades by mean, so that the eye can follow a drawer as it moves. */
function shader(drawers: readonly Drawer[]): (drawer: Drawer) => number {
  const means = drawers.map(({ mean }) => mean).filter(Number.isFinite);
  const [low, high] = [Math.min(...means), Math.max(...means)];
  return ({ mean }) => (high > low && Number.isFinite(mean) ? 0.22 + (0.78 * (mean - low)) / (high - low) : 0.6);
}

function draw(canvas: HTMLCanvasElement, view: PastView, levels: Drawer[][], isNew: (d: Drawer) => boolean): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  const snap = (length: number): number => Math.round(length * devicePixelRatio);
  [canvas.width, canvas.height] = [snap(width), snap(height)];
  const context = canvas.getContext('2d');
  if (!context) return;
  const rowHeight = height / levels.length;
  const slotWidth = (width - LABEL_WIDTH) / view.drawersPerLevel;
  const shade = shader(view.drawers);
  const { covered } = view.answer;
  context.font = canvasFont(devicePixelRatio);
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  levels.forEach((drawers, level) => {
    const top = level * rowHeight;
    context.fillStyle = colour('muted');
    context.fillText(formatRoughSpan(1000 * 2 ** level), snap(LABEL_WIDTH - 8), snap(top + rowHeight / 2));
    drawers.forEach((drawer, i) => {
      const selected = view.selected && drawer.from >= covered.from && drawer.to <= covered.to;
      if (drawer.count === 0) context.fillStyle = colour('grid');
      else context.fillStyle = isNew(drawer) ? colour('flash') : tint(selected ? 'blue' : 'accent', shade(drawer));
      const left = width - (drawers.length - i) * slotWidth;
      const cellWidth = snap(left + slotWidth) - snap(left) - snap(slotWidth > 6 ? 2 : 1);
      context.fillRect(snap(left), snap(top + 1), cellWidth, snap(rowHeight - 2));
    });
  });
}

/** The history's levels and drawers, with those that have just been made lit up. */
export function mountDrawers(): (view: PastView) => void {
  const canvas = byId<HTMLCanvasElement>('drawers');
  /** The end of each level's newest drawer, in the last two layouts that differed. */
  let before: number[] = [];
  let current: number[] = [];
  return (view) => {
    const levels = byLevel(view.drawers);
    const ends = levels.map((drawers) => drawers.at(-1)?.to ?? -Infinity);
    if (ends[0] !== current[0]) [before, current] = [current, ends];
    draw(canvas, view, levels, ({ level, to }) => to > before[level] && to === current[level]);
    setText('drawer-count', `${formatCount(view.drawers.length)} drawers on ${levels.length} levels`);
  };
}
