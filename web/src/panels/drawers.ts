import { byId, setText } from '../dom';
import { formatCount } from '../format';
import { showFilter } from '../names';
import { TIERS, type PastView } from '../protocol';
import { canvasFont, colour, tint } from '../theme';

const LABEL_WIDTH = 104;
const spaced = (length: string): string => length.replace(/m$/, 'min').replace(/\d+/, '$& ');
const LABELS = Object.entries(TIERS).map(([unit, keep]) => `${spaced(unit)} for ${spaced(keep)}`);

/** Shades by mean, so that the eye can follow a drawer as it moves. */
function shader({ tiers }: PastView): (mean: number) => number {
  const means = tiers.flatMap(({ mean }) => mean).filter((mean) => mean !== null);
  const [low, high] = [Math.min(...means), Math.max(...means)];
  return (mean) => (high > low ? 0.22 + (0.78 * (mean - low)) / (high - low) : 0.6);
}

function draw(canvas: HTMLCanvasElement, view: PastView, isNew: (tier: number, to: number) => boolean): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  const snap = (length: number): number => Math.round(length * devicePixelRatio);
  [canvas.width, canvas.height] = [snap(width), snap(height)];
  const context = canvas.getContext('2d');
  if (!context) return;
  const rowHeight = height / LABELS.length;
  const shade = shader(view);
  const { answer, selected } = view;
  context.font = canvasFont(devicePixelRatio);
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  view.tiers.forEach(({ from, to, mean }, tier) => {
    const top = tier * rowHeight;
    const slotWidth = (width - LABEL_WIDTH) / from.length;
    context.fillStyle = colour('muted');
    context.fillText(LABELS[tier], snap(LABEL_WIDTH - 8), snap(top + rowHeight / 2));
    mean.forEach((value, i) => {
      const isPicked = selected && from[i] >= answer.from && to[i] <= answer.to;
      if (value === null) context.fillStyle = colour('grid');
      else context.fillStyle = isNew(tier, to[i]) ? colour('flash') : tint(isPicked ? 'blue' : 'accent', shade(value));
      const left = LABEL_WIDTH + i * slotWidth;
      const cellWidth = snap(left + slotWidth) - snap(left) - (slotWidth > 3 ? snap(1) : 0);
      context.fillRect(snap(left), snap(top + 3), cellWidth, snap(rowHeight - 6));
    });
  });
}

/** The history's tiers and drawers, with those that have just been made lit up. */
export function mountDrawers(): (view: PastView) => void {
  const canvas = byId<HTMLCanvasElement>('drawers');
  /** The end of each tier's newest drawer, in the last two layouts that differed. */
  let before: number[] = [];
  let current: number[] = [];
  return (view) => {
    const ends = view.tiers.map(({ to }) => to.at(-1) ?? -Infinity);
    if (ends[0] !== current[0]) [before, current] = [current, ends];
    draw(canvas, view, (tier, to) => to > before[tier] && to === current[tier]);
    showFilter('drawers-filter', view.source, view.where);
    const count = view.tiers.reduce((sum, { from }) => sum + from.length, 0);
    setText('drawer-count', `${formatCount(count)} drawers on ${view.tiers.length} levels`);
  };
}
