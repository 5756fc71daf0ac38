import fs from 'node:fs';
import { Cube } from '../index.js';
import { INTAKE } from '../intake.js';
import { answerOf, checkNothingLost, disorderOf } from './answer.js';
import { type Arguments, isAddress } from './arguments.js';
import { Failure } from './failure.js';
import { FieldWatch } from './json.js';
import { Loader } from './loader.js';
import { formatterFor } from './output.js';
import { planOf } from './plan.js';
import { Report, rowsOf } from './report.js';
import { SavedCube } from './saving.js';
import { shortcutInto } from './shortcut.js';
import { readSocket } from './socket.js';
import { readText } from './source.js';
import { Progress } from './terminal.js';
import { STANDARD_INPUT } from './text.js';

const REDRAW_PERIOD = 1000;
const REDRAWS_FOR_A_SAVE = 10;

/** The cube counts what it drops. */
const ignoreDrop = () => (): void => {};

/** NaN if that is not known. */
function sizeOf(source: string): number {
  try {
    const stats = source === STANDARD_INPUT ? fs.fstatSync(0) : fs.statSync(source);
    return stats.isFile() ? stats.size : NaN;
  } catch {
    // Reading it will say why.
    return NaN;
  }
}

/** Reads the sources into a cube, and shows its rows. Once `stop` is aborted it reads no more. */
export async function run(args: Arguments, sources: readonly string[], stop: AbortController): Promise<void> {
  const { signal } = stop;
  const plan = planOf(args);
  const fresh: Cube = new Cube(plan.options as never);
  const saved = args.save === undefined ? undefined : new SavedCube(args.save);
  const cube = saved?.open(fresh) ?? fresh;
  const lateBefore = cube.lateReadings;
  const disorder = (): string | undefined => disorderOf(cube.lateReadings - lateBefore);
  // A question that cannot work should not wait for the end of a long file.
  answerOf(cube, { ...plan, question: { ...plan.question, limit: 1 } });
  const format = args.format ?? (process.stdout.isTTY ? 'table' : 'csv');
  const [linesOf, report] = [await formatterFor(format), new Report(format, args.follow)];

  const intake = cube[INTAKE];
  let hasRows = false;
  const loader = new Loader(plan, args, {
    push() {
      const outcome = intake.push(list, undefined, undefined, ignoreDrop);
      if (typeof outcome === 'function') throw outcome();
      hasRows = true;
    },
    note: (message) => report.note(message),
    bad(message) {
      if (args.follow || signal.aborted) return report.skip(message);
      throw new Failure(watch.complaint(false, loader.paths.slice(plan.uses.size)) ?? message);
    },
  });
  const list = loader.listOf(intake.fields.map(({ path }) => path));
  const watch: FieldWatch = new FieldWatch(loader.paths);
  const shortcutOf = plan.takesRecords ? () => shortcutInto(cube, loader, plan, args) : undefined;
  const reading = { manner: args, sink: loader, json: { records: args.records, watch }, shortcutOf, signal };

  function show(isLast: boolean): void {
    const { late, ahead } = cube.dropped;
    const dropped =
      args.follow && late + ahead > 0 && `Left out ${rowsOf(late + ahead)} whose time was too old or too far ahead.`;
    const warnings = [watch.complaint(true), disorder(), dropped].filter((it) => typeof it === 'string');
    report.show(linesOf(answerOf(cube, plan)), warnings, isLast);
  }

  async function follow(): Promise<void> {
    let redraws = 0;
    const failed = new Promise((_, reject) => {
      const timer = setInterval(() => {
        try {
          loader.flush();
          if (++redraws % REDRAWS_FOR_A_SAVE === 0 && hasRows) saved?.save(cube);
          if (!report.isBehind) show(false);
        } catch (error) {
          reject(error as Error);
        }
      }, REDRAW_PERIOD);
      signal.addEventListener('abort', () => clearInterval(timer));
    });
    const reads = sources.map((source) =>
      isAddress(source) ? readSocket(source, reading, args.subscribe) : readText(source, reading),
    );
    try {
      await Promise.race([Promise.all(reads), failed]);
    } finally {
      stop.abort();
      loader.flush();
      // What a stream has sent cannot be read again, so it is kept even if the stream fails. An empty cube would
      // only stand in the way of the command once that is put right.
      if (hasRows) saved?.save(cube);
    }
  }

  async function readAll(): Promise<void> {
    const progress = new Progress(sources.reduce((total, source) => total + sizeOf(source), 0));
    const onBytes = (count: number): void => progress.add(count);
    try {
      for (const source of sources) if (!signal.aborted) await readText(source, { ...reading, onBytes });
      loader.flush();
    } finally {
      progress.clear();
    }
    const complaint = !signal.aborted && (watch.complaint(true) ?? disorder());
    if (complaint) throw new Failure(complaint);
    checkNothingLost(cube, plan);
    saved?.save(cube);
  }

  await (args.follow ? follow() : readAll());
  // Part of a file's answer must not pass for the whole.
  if (args.follow || !signal.aborted) show(true);
}
