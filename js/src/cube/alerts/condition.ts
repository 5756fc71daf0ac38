import type { Path } from '../../formula/path.js';
import { invalidOption } from '../../options/parsers.js';
import { show } from '../../errors.js';
import type { CubeStream } from '../schema.js';
import type { Asked, Groups } from './groups.js';
import type { Rule } from './options.js';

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
  private readonly asked: Asked;

  constructor(
    private readonly stream: CubeStream,
    private readonly rule: Rule,
    private readonly groups: Groups,
  ) {
    this.asked = groups.prepare({ measures: [], having: rule.when });
    const { statistics, paths } = this.asked.shape.plan;
    if (statistics.length === 0) throw invalidOption(`when names no measure: ${show(rule.when)}.`);
    this.paths = paths;
  }

  find(instant: number): Finding {
    const { rule, groups, asked } = this;
    let places: number[] | undefined;
    for (const span of rule.spans) places = groups.meeting(asked, span, instant, places);
    const holding = (places as number[]).map((place) => groups.idAt(place));
    return { holding, steadyUntil: holding.length === 0 && this.hasEmptySpan(instant) ? Infinity : instant };
  }

  private hasEmptySpan(instant: number): boolean {
    const { engine } = this.stream;
    const now = engine.now();
    // A change of offset can lengthen a span.
    const slack = this.stream.config.zone ? 86_400_000 : 0;
    return this.rule.spans.some(
      (span) =>
        instant >
        (span ? now + span.milliseconds + span.months * 31 * 86_400_000 + slack : engine.handle.leavesAt(now)),
    );
  }
}
