import type { Format } from './arguments.js';
import { Region, safe } from './terminal.js';

const MOST_NOTES = 5;
const LINES_FOR_A_WRITE = 4096;

export const rowsOf = (count: number): string => `${count.toLocaleString('en-US')} ${count === 1 ? 'row' : 'rows'}`;

export function print(lines: readonly string[]): void {
  for (let i = 0; i < lines.length; i += LINES_FOR_A_WRITE) {
    process.stdout.write(`${lines.slice(i, i + LINES_FOR_A_WRITE).join('\n')}\n`);
  }
}

/** Shows the answer, and with it what was left out. */
export class Report {
  private readonly region: Region | undefined;
  private notes: string[] = [];
  private untold = 0;
  private skipped = 0;
  private lastFault = '';
  private lastStatus = '';

  constructor(format: Format, follow: boolean) {
    if (follow && format === 'table' && process.stdout.isTTY) this.region = new Region(process.stdout);
  }

  /** Whether whoever reads the output has yet to take the last. */
  get isBehind(): boolean {
    return process.stdout.writableNeedDrain;
  }

  note(message: string): void {
    if (this.notes.includes(message)) return;
    if (this.notes.length < MOST_NOTES) this.notes.push(message);
    else this.untold++;
  }

  skip(fault: string): void {
    this.skipped++;
    this.lastFault = fault;
  }

  /** Off a terminal, `warnings` are repeated only when they change. */
  show(lines: readonly string[], warnings: readonly string[], isLast: boolean): void {
    const { region, skipped, untold } = this;
    const notes = [...this.notes, ...(untold > 0 ? [`And ${untold} more such notes.`] : [])];
    [this.notes, this.untold] = [[], 0];
    const status = [...warnings, ...(skipped > 0 ? [`Skipped ${rowsOf(skipped)}. The latest: ${this.lastFault}`] : [])];
    if (region && !isLast) {
      const foot = [...notes.slice(-1), ...status].map((line) => safe(line));
      const room = Math.max(region.room - foot.length, 2);
      const shown =
        lines.length > room ? [...lines.slice(0, room - 1), `and ${rowsOf(lines.length - room + 1)} more`] : lines;
      return region.draw([...shown, ...foot]);
    }
    region?.draw([]);
    print(lines);
    if (status.join() !== this.lastStatus) notes.push(...status);
    this.lastStatus = status.join();
    for (const note of notes) process.stderr.write(`${safe(note)}\n`);
  }
}
