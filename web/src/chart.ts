import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { element } from './dom';
import { formatTicks, formatValue } from './format';
import { canvasFont, colour, tint } from './theme';

export interface Line {
  label: string;
  colour: string;
  /**
   * `'edge'` is one side of the band: the first is its top. `'area'` is filled down to the axis. `'halo'` is wide and
   * pale, so that it still shows when another line lies on it. `'unseen'` is only in the readout and the scale.
   */
  style?: 'area' | 'dashed' | 'edge' | 'halo' | 'unseen';
  format?: (value: number | null) => string;
}

/** A stretch of the x axis with a label. Stripes lie along the top in rows; the others take the whole height. */
export interface Region {
  from: number;
  to: number;
  label: string;
  colour: string;
  stripe?: number;
}

/** Fills a box that is given in the chart's units. It is at least a pixel each way. */
export type Fill = (style: string, left: number, right: number, low: number, high: number) => void;

/** x runs from 0 to 1. */
export interface Picture {
  x: number[];
  columns: (number | null)[][];
  ticks: { at: number; label: string }[];
  regions: Region[];
  /** Values from this size up are left out, so that they do not flatten the rest. */
  ceiling: number;
  describe(index: number): string;
  /** Replaces the readout's row for each line. `y` is the value under the pointer. */
  readout?(index: number, y: number): [label: string, text: string][];
  /** The y axis, where the lines should not decide it. */
  scale?: { min: number; max: number; ticks?: { at: number; label: string }[] };
  /** Draws under the lines. */
  paint?(fill: Fill): void;
}

interface Style {
  /** Lines are drawn as steps. */
  stepped?: boolean;
  /** A value holds from its x to the next. */
  cells?: boolean;
  /** The y axis has the ticks of each picture's `scale`. */
  labelled?: boolean;
}

const STRIPE_HEIGHT = 16;

function seriesOf({ colour: name, style }: Line, stepped: boolean): uPlot.Series {
  return {
    stroke: () => (style === 'edge' || style === 'halo' ? tint(name, 0.35) : colour(name)),
    fill: style === 'area' ? () => tint(name, 0.1) : undefined,
    width: style === 'edge' ? 1 : style === 'halo' ? 7 : 1.75,
    dash: style === 'dashed' ? [5 * devicePixelRatio, 4 * devicePixelRatio] : undefined,
    paths: style === 'unseen' ? () => null : stepped ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
    pxAlign: 0,
    points: { show: false },
  };
}

function valueRange(min: number | null, max: number | null): uPlot.Range.MinMax {
  if (min === null || max === null) return [0, 1];
  const margin = (max - min > Math.abs(max) * 1e-9 ? max - min : Math.abs(max) || 1) * 0.12;
  return [min >= 0 ? Math.max(0, min - margin) : min - margin, max + margin];
}

const labelsOf = (picture?: Picture): string | undefined =>
  picture && JSON.stringify([picture.ticks.map(({ label }) => label), picture.scale]);

/** A uPlot chart that fills its container, with labelled regions and a readout under the pointer. */
export class Chart {
  private readonly plot: uPlot;
  private readonly readout = element('div', 'readout');
  private picture: Picture | undefined;

  constructor(
    container: HTMLElement,
    private readonly lines: readonly Line[],
    { stepped = false, cells = stepped, labelled = false }: Style = {},
  ) {
    const axis = { stroke: () => colour('muted'), font: canvasFont(), ticks: { show: false }, gap: 4 };
    const edge = lines.findIndex(({ style }) => style === 'edge') + 1;
    const options: uPlot.Options = {
      width: container.clientWidth,
      height: container.clientHeight,
      padding: [6, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: [0, 1] },
        y: {
          range: (_, min, max) =>
            this.picture?.scale ? [this.picture.scale.min, this.picture.scale.max] : valueRange(min, max),
        },
      },
      series: [{}, ...lines.map((line) => seriesOf(line, stepped))],
      bands: edge ? [{ series: [edge, edge + 1], fill: () => tint(lines[edge - 1].colour, 0.14) }] : [],
      axes: [
        {
          ...axis,
          size: 20,
          grid: { show: false },
          splits: () => this.picture?.ticks.map(({ at }) => at) ?? [],
          values: () => this.picture?.ticks.map(({ label }) => label) ?? [],
        },
        {
          ...axis,
          space: 22,
          grid: { stroke: () => colour('grid'), width: 1 },
          size: (_, labels) => 12 + 6.2 * Math.max(3, ...(labels ?? []).map((label) => label.length)),
          ...(labelled && { splits: () => this.picture?.scale?.ticks?.map(({ at }) => at) ?? [] }),
          values: (_, ticks) => this.picture?.scale?.ticks?.map(({ label }) => label) ?? formatTicks(ticks),
        },
      ],
      hooks: {
        drawAxes: [(plot) => this.paint(plot)],
        draw: [(plot) => this.drawRegions(plot)],
        setCursor: [(plot) => this.showReadout(plot, cells)],
      },
    };
    this.plot = new uPlot(options, [[], ...lines.map(() => [])], container);
    this.readout.hidden = true;
    this.plot.over.append(this.readout);
    new ResizeObserver(() => {
      if (container.clientWidth) this.plot.setSize({ width: container.clientWidth, height: container.clientHeight });
    }).observe(container);
  }

  /** The element that covers the plotting area. */
  get area(): HTMLElement {
    return this.plot.over;
  }

  show(picture: Picture): void {
    const newTicks = labelsOf(picture) !== labelsOf(this.picture);
    this.picture = picture;
    // uPlot draws null as a gap, and breaks on NaN.
    const drawable = (value: number | null): number | null =>
      value !== null && Math.abs(value) < picture.ceiling ? value : null;
    this.plot.setData([picture.x, ...picture.columns.map((column) => column.map(drawable))]);
    // uPlot keeps its axes for as long as the scales stay the same, and x always does.
    if (newTicks) this.plot.redraw(false, true);
  }

  private paint(plot: uPlot): void {
    const { ctx } = plot;
    const pixel = (value: number, scale: 'x' | 'y'): number => Math.round(plot.valToPos(value, scale, true));
    ctx.save();
    this.picture?.paint?.((style, left, right, low, high) => {
      const [x, y] = [pixel(left, 'x'), pixel(high, 'y')];
      ctx.fillStyle = style;
      ctx.fillRect(x, y, Math.max(1, pixel(right, 'x') - x), Math.max(1, pixel(low, 'y') - y));
    });
    ctx.restore();
  }

  private drawRegions({ ctx, bbox }: uPlot): void {
    const scale = uPlot.pxRatio;
    const boxes = (this.picture?.regions ?? []).flatMap((region) => {
      const left = bbox.left + bbox.width * Math.max(0, region.from);
      const width = bbox.left + bbox.width * Math.min(1, region.to) - left;
      return width > 0
        ? { ...region, left, width, top: bbox.top + (region.stripe ?? 0) * (STRIPE_HEIGHT + 2) * scale }
        : [];
    });
    ctx.save();
    ctx.font = canvasFont(scale);
    ctx.textAlign = 'left';
    ctx.textBaseline = 'middle';
    for (const { left, width, top, stripe, colour: name } of boxes) {
      ctx.fillStyle = tint(name, stripe === undefined ? 0.08 : 0.2);
      ctx.fillRect(left, top, width, stripe === undefined ? bbox.height : STRIPE_HEIGHT * scale);
    }
    // From the right, each label takes the nearest free room: inside its region, or else before it.
    const freeUntil = new Map<number, number>();
    for (const { left, width, top, label, colour: name } of boxes.sort((a, b) => b.left - a.left)) {
      const room = ctx.measureText(label).width + 8 * scale;
      const start = Math.min(room < width ? left : left - room, (freeUntil.get(top) ?? Infinity) - room);
      if (start < bbox.left || !label) continue;
      freeUntil.set(top, start);
      ctx.fillStyle = tint('card', 0.8);
      if (start < left) ctx.fillRect(start, top, room, STRIPE_HEIGHT * scale);
      ctx.fillStyle = colour(name);
      ctx.fillText(label, start + 4 * scale, top + (STRIPE_HEIGHT / 2 + 1) * scale);
    }
    ctx.restore();
  }

  private showReadout(plot: uPlot, cells: boolean): void {
    const { picture, readout } = this;
    const { idx, left = -1, top = 0 } = plot.cursor;
    readout.hidden = !picture || typeof idx !== 'number' || left < 0;
    if (readout.hidden || !picture || typeof idx !== 'number') return;
    // uPlot gives the nearest x, which over the right half of a cell is the next cell's.
    const index = cells && idx > 0 && picture.x[idx] > plot.posToVal(left, 'x') ? idx - 1 : idx;
    const rows =
      picture.readout?.(index, plot.posToVal(top, 'y')) ??
      this.lines.map(({ label, format = formatValue }, i) => [label, format(picture.columns[i][index])]);
    readout.replaceChildren(
      element('div', 'muted', picture.describe(index)),
      ...rows.map(([label, text]) => element('div', '', `${label} `, element('b', '', text))),
    );
    readout.classList.toggle('on-left', left > plot.over.clientWidth / 2);
  }
}
