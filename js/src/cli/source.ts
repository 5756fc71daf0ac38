import type { Reader, Sink } from './batch.js';
import { CsvReader } from './csv.js';
import { messageOf } from './failure.js';
import { isJson } from './json-text.js';
import { type JsonOptions, JsonReader, type Shortcut } from './json.js';
import type { Manner } from './read-options.js';
import { nameOf, textOf, type TextOptions } from './text.js';

/** So much of a file is seen before it is judged how it is written. */
export const START_LENGTH = 65_536;
/** A stream may send this many lines, such as a device's greeting, before its header. */
const MOST_TITLES = 10;

export type Reading = Pick<TextOptions, 'signal' | 'onBytes'> & {
  manner: Manner;
  sink: Sink;
  json: JsonOptions;
  shortcutOf?: () => Promise<Shortcut>;
};

/** Reads a file or standard input to its end, or until it is stopped. */
export async function readText(source: string, reading: Reading): Promise<void> {
  const { manner, sink, json, signal, onBytes } = reading;
  const name = nameOf(source);
  let reader: Reader | undefined;
  let start = '';
  const open = async (): Promise<Reader> => {
    let it: Reader;
    if (isJson(start) && !manner.columns) {
      const shortcut = start.length >= START_LENGTH ? await reading.shortcutOf?.() : undefined;
      it = new JsonReader(name, start, { ...json, shortcut }, sink);
    } else it = new CsvReader(name, start, manner, sink);
    it.write(start);
    return it;
  };
  const awaitHeader = (error: unknown): undefined => {
    if (start.split('\n').length > MOST_TITLES) throw error;
    sink.note(messageOf(error));
  };
  for await (const text of textOf(source, { encoding: manner.encoding, follow: manner.follow, signal, onBytes })) {
    if (reader) reader.write(text);
    else if ((start += text).length >= START_LENGTH) reader = await open();
    else if (manner.follow && /\S.*\n/.test(start)) reader = await open().catch(awaitHeader);
  }
  if (!reader && start.trim() === '') return sink.note(`${name} is empty.`);
  (reader ?? (await open())).end(signal.aborted);
}
