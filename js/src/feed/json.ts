import { show, typeError, type WindrowError } from '../errors.js';
import { decodeText, splitLines } from './bytes.js';

/** Takes the JSON documents of one frame, in order. */
export interface DocumentSink {
  document(parsed: unknown): void;
  unreadable(error: WindrowError, source: unknown): void;
}

/** No single document has this in it, so such a frame is spared a parse that would fail. */
const TWO_OBJECTS = /\}\r?\n\{/;
/** An indented document. Were it broken, its inner lines must not pass for records. */
const PRETTY_PRINTED = /^\s*(?:[[{]|\{.*[[{])[ \t]*[\r\n]+[ \t]*(?:"|(?<=[ \t])\S)/;
const LINE_BREAK = /\r\n?|\n/;
const WHOLE_LINE = /^\s*[[{].*[\]}]\s*$/s;
const BYTE_ORDER_MARK = 0xfeff;

function notJson(text: string, where: string, cause: unknown): WindrowError {
  // The engine quotes the input as it is, and a log wants one line.
  const reason = (cause as Error).message.replace(/\s+/g, ' ');
  return typeError(
    'WINDROW_INVALID_FRAME',
    `${where} is not JSON: ${show(text)} (${reason}). For another format, set parse.`,
  );
}

function readLine(line: string, index: number, sink: DocumentSink): void {
  // Trimming also drops the byte-order mark of a file that was joined on.
  const text = line.trim();
  if (text === '') return;
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    return sink.unreadable(notJson(text, `Line ${index + 1} of the frame`, error), line);
  }
  sink.document(parsed);
}

function readLines(lines: readonly string[], sink: DocumentSink): void {
  for (let i = 0; i < lines.length; i++) readLine(lines[i], i, sink);
}

function isJsonLines(text: string, lines: readonly string[]): boolean {
  if (PRETTY_PRINTED.test(text)) return false;
  return lines.some((line) => WHOLE_LINE.test(line)) || lines.every((line) => !Number.isNaN(Number(line)));
}

function readText(input: string, sink: DocumentSink): void {
  const text = input.charCodeAt(0) === BYTE_ORDER_MARK ? input.slice(1) : input;
  if (text.includes('\n') && TWO_OBJECTS.test(text) && !PRETTY_PRINTED.test(text)) {
    return readLines(text.split('\n'), sink);
  }
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    if (text.trim() === '') return sink.document(undefined);
    const lines = text.split(LINE_BREAK);
    if (lines.length > 1 && isJsonLines(text, lines)) return readLines(lines, sink);
    return sink.unreadable(notJson(text, 'The frame', error), text);
  }
  sink.document(parsed);
}

function notText(where: string): WindrowError {
  return typeError('WINDROW_INVALID_FRAME', `${where} is not UTF-8. For another encoding or format, set parse.`);
}

function readBytes(bytes: Uint8Array, sink: DocumentSink): void {
  const text = decodeText(bytes);
  if (text !== undefined) return readText(text, sink);
  const lines = splitLines(bytes);
  const texts = lines.map(decodeText);
  const readable = texts.map((line) => line ?? '?');
  if (!isJsonLines(readable.join('\n'), readable)) return sink.unreadable(notText('The frame'), bytes);
  texts.forEach((line, i) => {
    if (line === undefined) sink.unreadable(notText(`Line ${i + 1} of the frame`), lines[i]);
    else readLine(line, i, sink);
  });
}

/** Reads one JSON document, or JSON Lines, where a bad line costs only itself. A blank frame is `undefined`. */
export function readJson(data: string | Uint8Array, sink: DocumentSink): void {
  if (typeof data === 'string') readText(data, sink);
  else readBytes(data, sink);
}
