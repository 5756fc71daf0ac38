const { START } = require('./support/data.cjs');
const { WAYS } = require('./support/deliveries.cjs');
const { SUBJECTS } = require('./support/subjects.cjs');

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

let wall;
beforeEach(() => {
  wall = START;
  jest.spyOn(Date, 'now').mockImplementation(() => wall);
});
afterEach(() => jest.restoreAllMocks());

describe.each(SUBJECTS)('on the live clock, $name', ({ Class, keyed, options: frame, events, sumOf }) => {
  describe.each(WAYS)('that gets its events %s', (_, deliver) => {
    let target, options, heard;
    beforeEach(() => {
      heard = [];
      options = { ...frame, clock: 'live', onDrop: ({ reason, value }) => heard.push(`${reason} ${value}`) };
      target = new Class(options);
    });
    afterEach(() => target.dispose());
    /** Each is a value, and how far its time is past the wall clock. */
    function send(...pairs) {
      target = deliver(target, options, events(...pairs.map(([x, offset]) => [x, wall + offset]))) ?? target;
    }
    const state = () => ({ sum: sumOf(target), now: target.now - wall, heard, ...target.dropped });
    const CLEAN = { heard: [], late: 0, ahead: 0 };

    test('lets in no run from a fast sender, and loses nothing of the others', () => {
      send([1, 0], [100, 2 * HOUR], [200, 2 * HOUR + 1], [300, 2 * HOUR + 2], [400, 61 * SECOND]);
      wall += SECOND;
      send([2, 0]);
      const drops = [100, 200, 300, 400].map((x) => `ahead ${x}`);
      expect(state()).toEqual({ sum: 3, now: 0, heard: drops, late: 0, ahead: 4 });
    });

    test('takes backfill up to the wall clock, with any gaps', () => {
      send([1, -50 * MINUTE], [2, -25 * MINUTE], [4, -40 * MINUTE]);
      wall += 5 * SECOND;
      send([8, -10 * MINUTE], [16, 0]);
      expect(state()).toEqual({ ...CLEAN, sum: 31, now: 0 });
    });

    test('takes a live event after a quiet spell that followed old ones', () => {
      send([1, -30 * MINUTE]);
      wall += 5 * MINUTE;
      send([2, 0]);
      expect(state()).toEqual({ ...CLEAN, sum: 3, now: 0 });
    });

    test('holds aside a stray from a stream whose clock is simply slow, and follows three', () => {
      for (let i = 0; i < 8; i++) {
        wall += 10 * SECOND;
        send([1, -20 * MINUTE]);
      }
      send([100, 0]);
      expect(state()).toEqual({ sum: 8, now: -20 * MINUTE, heard: [], late: 0, ahead: 1 });
      send([2, -20 * MINUTE]);
      expect(state()).toMatchObject({ sum: 10, heard: ['ahead 100'], ahead: 1 });
      send([10, -2], [20, -1], [30, 0]);
      expect(state()).toEqual({ sum: 70, now: 0, heard: ['ahead 100'], late: 0, ahead: 1 });
    });

    test.each([2 * MINUTE, 5 * HOUR, 30 * HOUR])('takes back a first event from %i ms ahead', (ahead) => {
      send([100, ahead], [1, -SECOND], [2, 0]);
      expect(state()).toEqual({ sum: 3, now: 0, heard: ['ahead 100'], late: 0, ahead: 1 });
      if (keyed) expect(target.keys().sort()).toEqual(['key 1', 'key 2']);
    });

    test('takes it back though it has been read, and time has passed', () => {
      send([100, 5 * HOUR]);
      wall += 10 * SECOND;
      expect(sumOf(target)).toBe(100);
      send([1, 0]);
      wall += 10 * SECOND;
      send([100, 0]);
      expect(state()).toEqual({ sum: 101, now: 0, heard: ['ahead 100'], late: 0, ahead: 1 });
    });

    test('keeps it once sixteen agree, as when the wall clock is the slow one', () => {
      send(...Array.from({ length: 16 }, (_, i) => [1, 5 * HOUR + i]), [4, 0]);
      expect(state()).toEqual({ sum: 16, now: 5 * HOUR + 15, heard: ['late 4'], late: 1, ahead: 0 });
    });
  });

  test('takes back a first event to make room under maxKeys, for one with no time', () => {
    const target = new Class({ ...frame, clock: 'live', ...(keyed && { maxKeys: 1 }) });
    for (const event of events([100, wall + 5 * HOUR], [1, undefined])) WAYS[0][1](target, frame, [event]);
    expect([sumOf(target), target.now, target.dropped]).toEqual([1, wall, { late: 0, ahead: 1 }]);
  });
});
