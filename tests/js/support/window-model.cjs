/** A sliding window on the event clock, as a plain list. */
class WindowModel {
  events = [];
  late = 0;
  now = -Infinity;
  #arrivals = 0;
  /** The last value to have left. */
  before;

  constructor(options) {
    this.options = options;
  }

  push({ x, y, time = this.#arrivals }) {
    const { size = Infinity, duration } = this.options;
    const event = { x, y, time };
    this.#arrivals++;
    let place = this.events.length;
    if (duration) {
      this.advance(time);
      if (time <= this.now - duration) this.#leave(event);
      if (time <= this.now - duration || (this.events.length === size && time < this.events[0].time)) {
        this.late++;
        return;
      }
      place = this.events.findLastIndex((held) => held.time <= time) + 1;
    }
    this.events.splice(place, 0, event);
    if (this.events.length > size) this.events.shift();
  }

  pop(count) {
    this.events.splice(0, count);
  }

  replaceLast(x) {
    this.events.at(-1).x = x;
  }

  advance(time) {
    this.now = Math.max(this.now, time);
    while (this.events[0]?.time <= this.now - this.options.duration) this.#leave(this.events.shift());
  }

  /** Checks what a window read. */
  verify(stats, where) {
    expect(stats).toBeStatsOf(this.events, { ...this.options, now: this.now, before: this.before }, where);
  }

  #leave(event) {
    if ((event.x !== null || this.options.staleAfter) && !(event.time < this.before?.time)) this.before = event;
  }
}

module.exports = { WindowModel };
