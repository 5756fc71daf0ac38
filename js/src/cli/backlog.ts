import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Batch } from './batch.js';

/** Batches that wait until a cell is settled. That may take most of a file, so all but the first wait on disk. */
export class Backlog {
  private file: number | undefined;
  private readonly sizes: number[] = [];

  constructor(private readonly first: Batch) {}

  add(batch: Batch): void {
    if (this.file === undefined) {
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-'));
      this.file = fs.openSync(path.join(folder, 'rows'), 'w+');
      // It lasts while it is open, and nothing is left however the process ends.
      fs.rmSync(folder, { recursive: true, force: true });
    }
    const bytes = Buffer.from(JSON.stringify(batch));
    fs.appendFileSync(this.file, bytes);
    this.sizes.push(bytes.length);
  }

  /** Gives each once, in order. */
  *drain(): Iterable<Batch> {
    yield this.first;
    if (this.file === undefined) return;
    let position = 0;
    for (const size of this.sizes) {
      const bytes = Buffer.allocUnsafe(size);
      position += fs.readSync(this.file, bytes, 0, size, position);
      yield JSON.parse(bytes.toString()) as Batch;
    }
    fs.closeSync(this.file);
  }
}
