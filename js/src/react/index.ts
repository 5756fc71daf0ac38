import { useEffect, useState } from 'react';
import { type Duration, parseDuration } from '../input/duration.js';
import { checkOptions } from '../input/options.js';
import { fingerprint } from '../worker/fingerprint.js';
import type { WatchOptions } from '../worker/types.js';

/** A `Cube`, or one in a worker. */
export interface Askable<Question, Row> {
  rows(question?: Question): Row[] | Promise<Row[]>;
}

export interface RowsState<Row> {
  /** Empty on the server, and until the question is first answered. */
  rows: Row[];
  error: (Error & { code?: string }) | undefined;
}

type Listener = (rows: unknown[]) => void;
type Subscribable = Askable<unknown, unknown> & {
  subscribe?(question: unknown, listener: Listener, options: WatchOptions): () => void;
};

const UNANSWERED: RowsState<never> = { rows: [], error: undefined };

/**
 * Makes a cube once the component has mounted, and again when `dependencies` change, and disposes of it.
 * It gives `undefined` on the server and at the first render.
 */
export function useCube<C extends { dispose(): unknown }>(
  make: () => C,
  dependencies: readonly unknown[] = [],
): C | undefined {
  const [cube, setCube] = useState<C>();
  useEffect(() => {
    const made = make();
    setCube(made);
    // A hot reload runs the component's other effects again before it renders with the next cube.
    return () => void setTimeout(() => made.dispose());
  }, dependencies);
  return cube;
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
export function useRows<Question, Row>(
  cube: Askable<Question, Row> | undefined,
  question?: Question,
  options: { every?: Duration } = {},
): RowsState<Row> {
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
