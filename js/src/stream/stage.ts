import { checked, exchange, heap } from '../engine/module.js';
import type { Stream } from '../generated/module.js';

/**
 * Room at the end of a window's own storage, where a push writes its value without calling the module. The next call
 * takes the values in. The room is reserved beforehand, so that cannot fail. Positions are indexes into `heap.f64`.
 */
export class Stage {
  cursor = 0;
  limit = 0;

  /** Commits what is staged and gives up the room, which any other change to the window may move. */
  close(stream: Stream): void {
    if (this.limit === 0) return;
    stream.closeStage(this.cursor);
    this.discard();
  }

  discard(): void {
    this.cursor = this.limit = 0;
  }

  push(stream: Stream, value: number): void {
    if (this.cursor === this.limit) {
      this.close(stream);
      this.cursor = checked(stream.openStage()) >> 3;
      this.limit = this.cursor + (heap.f64[exchange.results] | 0);
    }
    heap.f64[this.cursor++] = value;
  }
}
