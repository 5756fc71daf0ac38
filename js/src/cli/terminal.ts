/** Control characters, and those that turn the direction of text around. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells them as JSON does, so that users' text cannot steer a terminal. Those in `kept` stay. */
export function safe(text: string, kept = ''): string {
  return text.replaceAll(UNSAFE, (it) =>
    kept.includes(it) ? it : `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const CLEAR_BELOW = '\x1b[J';
/** With wrapping off, a line that is too long is cut, and still takes one row. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

/** Lines at the foot of a terminal that are drawn again in place. */
export class Region {
  private height = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** The most lines that fit. */
  get room(): number {
    return Math.max((this.stream.rows || 24) - 1, 4);
  }

  draw(lines: readonly string[]): void {
    if (this.height === 0 && lines.length === 0) return;
    const up = this.height > 0 ? `\x1b[${this.height}A` : '';
    this.stream.write(`\r${up}${CLEAR_BELOW}${NO_WRAP}${lines.map((line) => `${line}\n`).join('')}${WRAP}`);
    this.height = lines.length;
  }
}

const BAR_WIDTH = 30;
const QUIET_START = 500;
const PERIOD = 100;

/** A bar on standard error, if that is a terminal and the reading takes a while. */
export class Progress {
  private readonly region = new Region(process.stderr);
  private done = 0;
  private due = process.stderr.isTTY ? Date.now() + QUIET_START : Infinity;

  /** In bytes; NaN for a pipe. */
  constructor(private readonly total: number) {}

  add(bytes: number): void {
    this.done += bytes;
    if (Date.now() < this.due) return;
    this.due = Date.now() + PERIOD;
    const share = Math.min(this.done / this.total, 1);
    const bar = '█'.repeat(Math.round(share * BAR_WIDTH) || 0).padEnd(BAR_WIDTH, '░');
    const size = `${(this.done / 1e6).toFixed(0)} MB`;
    this.region.draw([share >= 0 ? `${bar} ${Math.floor(share * 100)}%  ${size}` : size]);
  }

  clear(): void {
    this.region.draw([]);
  }
}
