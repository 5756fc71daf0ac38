import type { Question } from '../../bridge/messages.js';
import { Rows } from '../../bridge/rows.js';
import type { Length } from '../../input/calendar-unit.js';
import type { DimensionKeys } from '../../keys/dimension-keys.js';
import type { Selection } from '../../query/selection.js';
import type { DimensionText } from '../dimension-text.js';
import { type Row, type RowShape, shapeOf } from '../row-shape.js';
import { cubeGrouping, measuresQuestion } from '../rows-query.js';
import type { CubeStream } from '../schema.js';
import { startOfSpan } from './instants.js';
import type { Rule } from './options.js';

export type GroupKey = Record<string, DimensionText>;

/** Names a key or a group, whether or not the cube still has it. */
export function idOf(names: readonly string[], key: GroupKey): string {
  return JSON.stringify(names.map((name) => key[name]));
}

export function keyOf(names: readonly string[], id: string): GroupKey {
  const values = JSON.parse(id) as DimensionText[];
  return Object.fromEntries(names.map((name, i) => [name, values[i]]));
}

/** A question, and how to read its answers. */
export interface Asked {
  question: Question;
  shape: RowShape;
}

/** The groups of one alert that the cube has keys for, in order. Each has a place, until a key comes or goes. */
export class Groups {
  readonly grouping: ReturnType<typeof cubeGrouping>;
  private readonly keys: DimensionKeys;
  private readonly forRows: Asked;
  private selection: Selection;
  private version: number;
  private ids: string[] = [];

  constructor(
    private readonly stream: CubeStream,
    private readonly rule: Rule,
  ) {
    const keys = (this.keys = stream.keys as DimensionKeys);
    // Keys are kept in order as they come and go, which groups of them are not.
    const isEachKey = JSON.stringify(rule.by) === JSON.stringify(keys.names);
    this.grouping = cubeGrouping(stream, { by: isEachKey ? undefined : rule.by, where: rule.where });
    this.selection = this.grouping.select(true);
    this.version = keys.version;
    this.forRows = this.prepare({ measures: stream.schema.definition.measures.filter((name) => this.canHave(name)) });
  }

  /** Throws if the groups cannot have these measures. */
  prepare(options: { measures: string[]; having?: string }): Asked {
    const shape = shapeOf(this.stream.schema.questions.plan(options, 'when'));
    const question = measuresQuestion(this.stream, shape, this.grouping);
    question.skipsEmpty = question.endsBeforeNow = true;
    return { question, shape };
  }

  /** Those at `places`, or of all, that have events in the span and meet the question's condition. */
  meeting(asked: Asked, span: Length | undefined, instant: number, places?: readonly number[]): number[] {
    const met: number[] = [];
    this.ask(asked, span, instant, places, (place) => met.push(place));
    return met;
  }

  /** Visits the keys of the groups at `places`, or of all. */
  forEachSlot(places: readonly number[] | undefined, visit: (slot: number, place: number) => void): void {
    const { slots, ends, size } = this.current();
    for (let i = 0, count = places?.length ?? size; i < count; i++) {
      const place = places ? places[i] : i;
      if (!ends) visit(slots[place], place);
      else for (let at = place > 0 ? ends[place - 1] : 0; at < ends[place]; at++) visit(slots[at], place);
    }
  }

  idAt(place: number): string {
    return (this.ids[place] ??= idOf(this.rule.by, this.selection.keyOf(place) as GroupKey));
  }

  /** Over the first span, for keys that are in order. */
  rowsOf(keys: readonly GroupKey[], instant: number): (Row | null)[] {
    const { schema, items, config } = this.stream;
    const places = keys.map((key) => this.placeOf(key));
    const found = new Map<number, Row>();
    const known = places.filter((place) => place >= 0);
    this.ask(this.forRows, this.rule.spans[0], instant, known, (place, rows) => {
      const row = this.selection.keyOf(place) as Row;
      for (const name of schema.definition.measures) row[name] = null;
      this.forRows.shape.addMeasures(row, rows, schema.itemText(items));
      found.set(place, config.isHistory ? { ...row, from: rows.from, to: rows.to, exact: rows.exact } : row);
    });
    return places.map((place) => found.get(place) ?? null);
  }

  compare(a: GroupKey, b: GroupKey): number {
    return this.keys.compareKeys(a, b, this.rule.by);
  }

  /** A measure that belongs to one key's events must not stand in the way of an alert that does not read it. */
  private canHave(measure: string): boolean {
    try {
      return this.grouping.hasOneKeyEach || !!this.prepare({ measures: [measure] });
    } catch {
      return false;
    }
  }

  private current(): Selection {
    if (this.version === this.keys.version) return this.selection;
    this.selection = this.grouping.select(true);
    this.version = this.keys.version;
    this.ids = new Array<string>(this.selection.size);
    return this.selection;
  }

  private partAt(places: readonly number[]): { slots: number[]; ends: number[] | undefined } {
    const [slots, ends]: number[][] = [[], []];
    let last = -1;
    this.forEachSlot(places, (slot, place) => {
      if (place !== last) ends.push(0);
      ends[ends.length - 1] = slots.push(slot);
      last = place;
    });
    return { slots, ends: this.selection.ends && ends };
  }

  private placeOf(key: GroupKey): number {
    const selection = this.current();
    for (let [low, high] = [0, selection.size]; low < high;) {
      const middle = (low + high) >>> 1;
      const order = this.compare(selection.keyOf(middle) as GroupKey, key);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  private ask(
    { question, shape }: Asked,
    span: Length | undefined,
    instant: number,
    places: readonly number[] | undefined,
    visit: (place: number, rows: Rows) => void,
  ): void {
    const { stream } = this;
    const all = this.current();
    const { slots, ends } = places && places.length < all.size ? this.partAt(places) : all;
    if (slots.length === 0) return;
    question.now = instant;
    question.ends = ends;
    if (stream.config.isHistory) {
      stream.config.zone?.cover(stream.engine, instant);
      question.from = span ? startOfSpan(stream, span, instant) : -Infinity;
      question.to = span ? instant : Infinity;
    } else {
      question.last = span?.milliseconds ?? 0;
    }
    const rows = new Rows(stream.engine.ask(question, slots).numbers, shape);
    while (rows.next()) if (rows.events > 0) visit(places?.[rows.group] ?? rows.group, rows);
  }
}
