import type { AnyKey } from '../input/key.js';
import { checkOptions } from '../input/options.js';
import { statsToRankBy } from '../stream/chosen.js';
import { parseTopCount, type Ranked, selectGroups, selectTogether } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { ask, askNumbers, forEachAnswer, parseQuestion, READ_OPTIONS, refuseOfOneSeries } from './questions.js';

// Questions about the windows of several keys. Each crosses into the module once.

const GROUP_OPTIONS = [...READ_OPTIONS, 'where', 'by'];

export function readAll(stream: Stream, input: unknown = {}): Record<string, unknown> {
  stream.checkAlive();
  const options = checkOptions(input, [...READ_OPTIONS, 'where'], 'readAll');
  const question = parseQuestion(stream, options);
  refuseOfOneSeries(stream, question);
  return stream.finish(ask(stream, selectTogether(stream, options), question).stats);
}

export function groups(stream: Stream, input: unknown = {}): { key: AnyKey; stats: Record<string, unknown> }[] {
  stream.checkAlive();
  const options = checkOptions(input, GROUP_OPTIONS, 'groups');
  const question = parseQuestion(stream, options);
  if (options.by !== undefined) refuseOfOneSeries(stream, question);
  const selection = selectGroups(stream, options, true);
  const rows: ReturnType<typeof groups> = [];
  forEachAnswer(stream, question.shape, askNumbers(stream, selection, question), (stats, events, group) => {
    if (events > 0) rows.push({ key: selection.keyOf(group), stats });
  });
  return stream.finish(rows);
}

export function top(stream: Stream, stat: unknown, n: unknown, input: unknown = {}): Ranked<AnyKey>[] {
  stream.checkAlive();
  const options = checkOptions(input, GROUP_OPTIONS, 'top');
  const question = parseQuestion(stream, { last: options.last, stats: statsToRankBy(stream, stat, options.stats) });
  const count = parseTopCount(n);
  const isOfKeys = options.by === undefined;
  if (!isOfKeys) refuseOfOneSeries(stream, question);
  const selection = selectGroups(stream, options, false);
  const numbers = askNumbers(stream, selection, question);
  return stream.finish(
    selection.top(count, (group) => (isOfKeys || numbers[2 * group] > 0 ? numbers[2 * group + 1] : NaN)),
  );
}
