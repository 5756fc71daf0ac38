import { Cube, restore } from 'windrow';
import { MONTH, TIERS, type Range } from '../protocol';
import type { Hearing, Shape } from '../sources/source';
import { browserZone, dimensionAt, sharedMeasures, sharedOptions } from './cubes';

const MOST_GAPS = 10_000;

/** What is saved beside the cube. */
export interface Notes extends Hearing {
  timeZone: string;
  dimensions: number;
  syntheticUntil: number | null;
  /** Stretches whose events came summed up, and so all count at the stretch's start. */
  blurs: Range[];
  isMigrated: boolean;
}

export interface SavedPast {
  cube: Uint8Array;
  notes: Notes;
}

function pastCube(shape: Shape, timeZone: string) {
  return new Cube({
    ...sharedOptions(shape),
    timeZone,
    tiers: TIERS,
    clock: 'live',
    measures: sharedMeasures(shape),
  });
}

export type PastCube = ReturnType<typeof pastCube>;

/** The months of one feed that are saved. */
export class Past {
  /** Brings the notes up to date, in the tab that writes. */
  track = (): void => {};

  private constructor(
    readonly cube: PastCube,
    readonly notes: Notes,
    public bytes = 0,
  ) {
    // With no events to move it, its day must still be the browser's.
    cube.advance(Date.now());
  }

  static create(shape: Shape, timeZone = browserZone()): Past {
    return new Past(pastCube(shape, timeZone), {
      timeZone,
      dimensions: shape.dimensions.length,
      syntheticUntil: null,
      blurs: [],
      isMigrated: false,
      heardUntil: -Infinity,
      isHeard: false,
      gaps: [],
    });
  }

  static restore({ cube, notes }: SavedPast): Past {
    if (!Array.isArray(notes?.gaps)) throw new Error('It is not a history of this page.');
    return new Past(restore<PastCube>(cube), notes, cube.length);
  }

  /** The values of each dimension. */
  keys(): string[][] {
    return Array.from({ length: this.notes.dimensions }, (_, i) =>
      this.cube.rows({ by: [dimensionAt(i)], measures: [], limit: 1000 }).map((row) => row[dimensionAt(i)] ?? ''),
    );
  }

  snapshot(): SavedPast {
    this.track();
    const { notes } = this;
    const isKept = ({ to }: Range): boolean => to > Date.now() - 4 * MONTH;
    notes.blurs = notes.blurs.filter(isKept);
    notes.gaps = notes.gaps.filter(isKept).slice(-MOST_GAPS);
    const cube = this.cube.snapshot();
    this.bytes = cube.length;
    return { cube, notes: structuredClone(notes) };
  }

  dispose(): void {
    this.cube.dispose();
  }
}
