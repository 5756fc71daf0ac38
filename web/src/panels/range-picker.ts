import { byId, element } from '../dom';
import { formatMoment } from '../format';
import type { Range } from '../protocol';
import type { TimeAxis } from '../time-axis';

/** A drag shorter than this many pixels is a click, which clears the range. */
const LEAST_DRAG = 4;
const LEAST_RANGE = 1000;

const clamp = (position: number): number => Math.min(1, Math.max(0, position));

/** Selects a range of time: by dragging over a chart with a mouse or a finger, or with two sliders. */
export class RangePicker {
  private axis: TimeAxis | undefined;
  private range: Range | null = null;
  private readonly highlight = element('div', 'selection');
  private readonly sliders = { from: byId<HTMLInputElement>('range-from'), to: byId<HTMLInputElement>('range-to') };

  constructor(
    private readonly area: HTMLElement,
    private readonly onChange: (range: Range | null) => void,
  ) {
    area.prepend(this.highlight);
    area.addEventListener('pointerdown', (event) => event.button === 0 && this.drag(event));
    for (const edge of ['from', 'to'] as const) this.sliders[edge].addEventListener('input', () => this.slide(edge));
    byId('range-clear').addEventListener('click', () => this.select(null));
  }

  /** The range is in time, so it moves across the chart as it ages. */
  follow(axis: TimeAxis): void {
    this.axis = axis;
    this.draw();
  }

  select(range: Range | null): void {
    this.range = range;
    this.draw();
    this.onChange(range);
  }

  private drag(down: PointerEvent): void {
    const { area } = this;
    const { left, width } = area.getBoundingClientRect();
    const timeAt = ({ clientX }: PointerEvent): number => this.axis?.timeAt(clamp((clientX - left) / width)) ?? 0;
    const anchor = timeAt(down);
    const listening = new AbortController();
    const { signal } = listening;
    let moved = false;
    const move = (event: PointerEvent): void => {
      moved ||= Math.abs(event.clientX - down.clientX) >= LEAST_DRAG;
      const [from, to] = [Math.min(anchor, timeAt(event)), Math.max(anchor, timeAt(event))];
      if (moved) this.select({ from, to: Math.max(to, from + LEAST_RANGE) });
    };
    area.setPointerCapture(down.pointerId);
    area.addEventListener('pointermove', move, { signal });
    area.addEventListener('pointerup', () => moved || this.select(null), { signal });
    area.addEventListener('lostpointercapture', () => listening.abort(), { signal });
  }

  private slide(edge: keyof Range): void {
    const { axis, sliders } = this;
    if (!axis) return;
    const range = { ...(this.range ?? { from: axis.timeAt(0), to: axis.timeAt(1) }) };
    range[edge] = axis.timeAt(sliders[edge].valueAsNumber / 100);
    if (edge === 'from') range.to = Math.max(range.to, range.from + LEAST_RANGE);
    else range.from = Math.min(range.from, range.to - LEAST_RANGE);
    this.select(range);
  }

  private draw(): void {
    const { axis, range, highlight, sliders } = this;
    highlight.hidden = !range;
    if (!axis) return;
    const at = {
      from: range ? clamp(axis.positionOf(range.from)) : 0,
      to: range ? clamp(axis.positionOf(range.to)) : 1,
    };
    highlight.style.left = `${100 * at.from}%`;
    highlight.style.width = `${100 * (at.to - at.from)}%`;
    for (const edge of ['from', 'to'] as const) {
      const slider = sliders[edge];
      // Rounding to seconds must not pull back a slider that already stands for the time.
      if (axis.timeAt(slider.valueAsNumber / 100) !== range?.[edge]) slider.valueAsNumber = Math.round(100 * at[edge]);
      const whole = edge === 'from' ? 'the start' : 'now';
      slider.ariaValueText = range ? formatMoment(range[edge]) : whole;
    }
  }
}
