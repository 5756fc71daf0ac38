/** Stands for a cell that could be read in two ways, until another in its column settles which. */
export class Unsettled {
  /** With `mayBeText`, the cube would take it as it is, and so must not get it. */
  constructor(
    readonly message: string,
    readonly mayBeText = false,
  ) {}
}

/** Stands for a cell that cannot be read. It stops nothing if the filter leaves its row out. */
export class Unreadable {
  constructor(readonly message: string) {}
}

/** Reads the cells of one field. */
export interface Column {
  /** Gives what the cube is to have, or one of the above. It learns from each cell how the others are written. */
  read(cell: unknown, doubtsPoints: boolean): unknown;
  /** Whether the cube would have read each cell so far in the same way by itself. */
  readonly isPlain: boolean;
}

/** V8 makes a slice this long point into the whole, so a key would keep a file's chunk alive. */
const SHARED_SLICE = 13;

export const TEXT: Column = {
  isPlain: true,
  read: (cell) => (typeof cell === 'string' && cell.length >= SHARED_SLICE ? ` ${cell}`.slice(1) : cell),
};
