import { show } from '../../errors.js';
import type { Path } from '../../formula/path.js';
import { invalidOption } from '../../options/parsers.js';
import type { CubeStream } from '../schema.js';
import type { Groups } from './groups.js';
import type { Rule } from './options.js';
import { SpanResults } from './span-results.js';

/** What holds at an instant. */
export interface Finding {
  /** The ids of the groups. */
  holding: string[];
  /** Unless events come, the same holds at each instant before this time. */
  steadyUntil: number;
}

/** An alert's `when`. */
export class Condition {
  /** The fields that it is worked out from. */
  readonly paths: readonly Path[];
  readonly spans: readonly SpanResults[];

  constructor(
    stream: CubeStream,
    rule: Rule,
    private readonly groups: Groups,
  ) {
    const asked = groups.prepare({ measures: [], having: rule.when });
    const { statistics, paths } = asked.shape.plan;
    if (statistics.length === 0) throw invalidOption(`when names no measure: ${show(rule.when)}.`);
    this.paths = paths;
    this.spans = rule.spans.map((span) => new SpanResults(stream, groups, asked, span, rule.every));
  }

  find(instant: number): Finding {
    let places: number[] | undefined;
    let steadyUntil = Infinity;
    for (const span of this.spans) {
      places = span.meeting(instant, places);
      steadyUntil = Math.min(steadyUntil, span.steadyUntil);
      if (places.length === 0) break;
    }
    return { holding: (places ?? []).map((place) => this.groups.idAt(place)), steadyUntil };
  }
}
