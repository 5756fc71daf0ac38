import { useEffect, useMemo, useState } from 'react';
import type { Cube } from '../cube/cube.js';
import type { ChosenMeasures, CubeQuestion, CubeRow, Measures } from '../cube/types.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { checkOptions } from '../input/options.js';
import type { RemoteCube } from '../worker/cube-types.js';
import { fingerprint } from '../worker/fingerprint.js';
import type { WatchOptions } from '../worker/types.js';

export interface RowsState<Row> {
  /** Empty on the server, and until the question is first answered. */
  rows: Row[];
  error: (Error & { code?: string }) | undefined;
}

type Listener = (rows: unknown[]) => void;
type Subscribable = {
  rows(question: unknown): unknown;
  subscribe?(question: unknown, listener: Listener, options: WatchOptions): () => void;
};

const UNANSWERED: RowsState<never> = { rows: [], error: undefined };

/**
 * Makes a cube once the component has mounted, and again when `dependencies` change, and disposes of it.
 * It gives `undefined` on the server, and until the cube of these dependencies is made.
 */
export function useCube<C extends { dispose(): unknown }>(
  make: () => C,
  dependencies: readonly unknown[] = [],
): C | undefined {
  const wanted = useMemo(() => ({}), dependencies);
  const [made, setMade] = useState<{ wanted: object; cube: C }>();
  useEffect(() => {
    const cube = make();
    setMade({ wanted, cube });
    // The effects that use the cube are cleaned up after this one.
    return () => void setTimeout(() => cube.dispose());
  }, [wanted]);
  return made?.wanted === wanted ? made.cube : undefined;
}

function watchHere(cube: Subscribable, question: unknown, listener: Listener, options: Required<WatchOptions>) {
  let seen: string | undefined;
  const look = (): void => {
    const before = seen;
    try {
      const rows = cube.rows(question) as unknown[];
      seen = fingerprint(rows);
      if (seen !== before) listener(rows);
    } catch (error) {
      seen = String(error);
      if (seen !== before && (error as RowsState<never>['error'])?.code !== 'WINDROW_DISPOSED')
        options.onError(error as Error);
    }
  };
  const timer = setInterval(look, options.every as number);
  look();
  return () => clearInterval(timer);
}

/** The rows of a question. The component renders when they change, and at most once in `every` (250 ms). */
export function useRows<
  M extends Measures,
  D extends string,
  H,
  const By extends D = D,
  const Chosen extends ChosenMeasures<M> = M,
>(
  cube: Cube<M, D, H> | RemoteCube<M, D, H> | undefined,
  question?: CubeQuestion<NoInfer<M>, NoInfer<D>, NoInfer<H>, By, Chosen>,
  options: { every?: Duration } = {},
): RowsState<CubeRow<M, By, H, Chosen>> {
  type Row = CubeRow<M, By, H, Chosen>;
  const every = parseDuration(checkOptions(options, ['every'], 'useRows').every ?? 250, 'every');
  // By its contents, since a question that is written in place is a new object at each render.
  const asked = fingerprint(question);
  const [latest, setLatest] = useState<{ cube: unknown; asked: string; state: RowsState<Row> }>();
  useEffect(() => {
    const source = cube as Subscribable | undefined;
    if (!source) return;
    const listener: Listener = (rows) => setLatest({ cube, asked, state: { rows: rows as Row[], error: undefined } });
    const watching = { every, onError: (error: Error) => setLatest({ cube, asked, state: { rows: [], error } }) };
    return source.subscribe?.(question, listener, watching) ?? watchHere(source, question, listener, watching);
  }, [cube, asked, every]);
  return latest && latest.cube === cube && latest.asked === asked ? latest.state : UNANSWERED;
}
