import { rangeError, show, typeError, type WindrowError } from '../errors.js';
import { decodeText, decodeDamagedText } from './bytes.js';

/** Takes the JSON documents of one frame, in order. */
export interface DocumentSink {
  document(parsed: unknown): void;
  unreadable(error: WindrowError, source: unknown): void;
}

/** No single document has this in it, so such a frame is spared a parse that would fail. */
const TWO_OBJECTS = /\}\r?\n\{/;
/** An indented document. Were it broken, its inner lines must not pass for records. */
const PRETTY_PRINTED = /^\s*(?:[[{]|\{.*[[{])[ \t]*[\r\n]+[ \t]*(?:"|(?<=[ \t])\S)/;
const LINE_BREAK = /[\r\n]/;
const WHOLE_LINE = /^\s*[[{].*[\]}]\s*$/s;
const BYTE_ORDER_MARK = 0xfeff;
const [LINE_FEED, RETURN, SPACE] = [0x0a, 0x0d, 0x20];
const UNREADABLE_BYTE = '\ufffd';

/** A bad line costs as much as dozens of good ones, so a frame may have this many, and one more for ten good ones. */
const BAD_LINES = 1000;
const GOOD_LINES_FOR_A_BAD_ONE = 10;

function notJson(text: string, where: string, cause: unknown): WindrowError {
  // The engine quotes the input as it is, and a log wants one line.
  const reason = (cause as Error).message.replace(/\s+/g, ' ');
  return typeError(
    'WINDROW_INVALID_FRAME',
    `${where} is not JSON: ${show(text)} (${reason}). For another format, set parse.`,
  );
}

function notText(where: string): WindrowError {
  return typeError('WINDROW_INVALID_FRAME', `${where} is not UTF-8. For another encoding or format, set parse.`);
}

/** Visits the lines that are not empty, until `visit` gives true. No list is made, since there may be millions. */
function someLine(text: string, visit: (line: string, number: number, end: number) => boolean): boolean {
  const next = (mark: string, from: number): number => (text.indexOf(mark, from) + 1 || text.length + 1) - 1;
  let [nextFeed, nextReturn] = [-1, -1];
  for (let at = 0, number = 1; at < text.length;) {
    const code = text.charCodeAt(at);
    if (code === LINE_FEED || code === RETURN || code === SPACE) {
      at++;
      if (code === LINE_FEED || (code === RETURN && text.charCodeAt(at) !== LINE_FEED)) number++;
      continue;
    }
    if (nextFeed < at) nextFeed = next('\n', at);
    if (nextReturn < at) nextReturn = next('\r', at);
    const end = Math.min(nextFeed, nextReturn);
    if (visit(text.slice(at, end), number, end)) return true;
    at = end;
  }
  return false;
}

/** `isDamaged` says that some of the frame's bytes were not text. */
function readLines(text: string, sink: DocumentSink, isDamaged = false): void {
  let allowance = BAD_LINES * GOOD_LINES_FOR_A_BAD_ONE;

  function refuse(error: WindrowError, line: string, number: number, end: number): boolean {
    allowance -= GOOD_LINES_FOR_A_BAD_ONE;
    if (allowance >= 0) {
      sink.unreadable(error, line);
      return false;
    }
    const message = `The frame has over ${BAD_LINES} bad lines, and few good ones, so it was read only up to line ${number}.`;
    sink.unreadable(rangeError('WINDROW_LIMIT', message), text.slice(end - line.length));
    return true;
  }

  someLine(text, (line, number, end) => {
    // Trimming also drops the byte-order mark of a file that was joined on.
    const json = line.trim();
    if (json === '') return false;
    if (isDamaged && line.includes(UNREADABLE_BYTE)) {
      return refuse(notText(`Line ${number} of the frame`), line, number, end);
    }
    let parsed: unknown;
    try {
      parsed = JSON.parse(json);
    } catch (error) {
      return refuse(notJson(json, `Line ${number} of the frame`, error), line, number, end);
    }
    allowance++;
    sink.document(parsed);
    return false;
  });
}

function isJsonLines(text: string): boolean {
  if (!LINE_BREAK.test(text) || PRETTY_PRINTED.test(text)) return false;
  return someLine(text, (line) => WHOLE_LINE.test(line)) || !someLine(text, (line) => Number.isNaN(Number(line)));
}

function readText(input: string, sink: DocumentSink): void {
  const text = input.charCodeAt(0) === BYTE_ORDER_MARK ? input.slice(1) : input;
  if (text.includes('\n') && TWO_OBJECTS.test(text) && !PRETTY_PRINTED.test(text)) {
    return readLines(text, sink);
  }
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    if (text.trim() === '') return sink.document(undefined);
    if (isJsonLines(text)) return readLines(text, sink);
    return sink.unreadable(notJson(text, 'The frame', error), text);
  }
  sink.document(parsed);
}

function readBytes(bytes: Uint8Array, sink: DocumentSink): void {
  const text = decodeText(bytes);
  if (text !== undefined) return readText(text, sink);
  const damaged = decodeDamagedText(bytes);
  if (isJsonLines(damaged)) readLines(damaged, sink, true);
  else sink.unreadable(notText('The frame'), bytes);
}

/** Reads one JSON document, or JSON Lines, where a bad line costs only itself. A blank frame is `undefined`. */
export function readJson(data: string | Uint8Array, sink: DocumentSink): void {
  if (typeof data === 'string') readText(data, sink);
  else readBytes(data, sink);
}
