// Chooses what a scenario is about: its class, its options and the traits of its stream.
import { MERGEABLE, NEWER, PAIRS, UNTIMED, without } from '../js/support/stat-names.cjs';
import { correctedStats, mustBeUntimed, NEAR_WALL } from './corrections.mjs';

const CLASSES = ['SlidingWindow', 'KeyedWindow', 'TiltedHistory', 'KeyedHistory', 'rolling'];
const ITEM_STATS = ['count', 'distinct', 'approxDistinct', 'topK'];
const COMMON_STATS = ['count', 'sum', 'mean', 'min', 'max'];

/** Each way of keeping time, with the `clock` options that suit it. */
const CLOCKS = {
  event: [undefined, 'event'],
  function: ['function'],
  nearWall: [undefined, 'live'],
  farPastWall: ['live'],
};

const sometimes = (random, share, choices) => (random() < share ? random.pick(choices) : undefined);

function boundsOf(random, className) {
  const size = random.pick([1, 2, 3, 8, 20, 64, 300]);
  const duration = random.pick([20, 100, 600, 3000]);
  if (className.endsWith('History')) {
    const partition = random.pick([10, 50, 250]);
    const retain = partition * random.pick([1, 8, 40, 150]);
    return { partition, retain, drawers: sometimes(random, 0.8, [2, 3, 4, 7, Infinity]) };
  }
  const bounds = [{ size }, { duration }, { duration }, { size, duration }];
  if (className === 'rolling') return random.pick(bounds);
  const algorithm = sometimes(random, 0.3, ['daba', 'two-stacks']);
  if (className === 'CustomWindow' || random() < 0.7) return { ...random.pick([...bounds, {}]), algorithm };
  const step = duration / random.pick([1, 1, 2, 5, 10]);
  return { duration, step, grace: sometimes(random, 0.5, [0, 3, step, 2.5 * step]) };
}

function statsOf(random, traits, { duration, step }) {
  const merges = traits.isHistory || step !== undefined;
  const timed = merges ? ['rate'] : duration ? ['rate', 'timeWeightedMean'] : [];
  const fit = without(
    [...without(merges ? MERGEABLE : UNTIMED, NEWER), ...timed],
    correctedStats(traits),
    traits.pairs ? [] : PAIRS,
    traits.className === 'rolling' ? ['topK'] : [],
  );
  const wanted = traits.items ? ITEM_STATS : random.pick([COMMON_STATS, fit, fit]);
  return random.shuffled(fit.filter((stat) => wanted.includes(stat))).slice(0, random.pick([1, 1, 2, 4, 8, 99]));
}

function clockOptions(random, timing) {
  const maxAhead = sometimes(random, 0.3, [0, 50, 1000, 5000, Infinity]);
  const isTooSmall = timing === 'nearWall' && maxAhead < NEAR_WALL.leastMaxAhead;
  return { clock: random.pick(CLOCKS[timing]), maxAhead: isTooSmall ? undefined : maxAhead };
}

function rollingOptions(random) {
  return {
    minCount: sometimes(random, 0.3, [1, 2, 5]),
    center: sometimes(random, 0.3, [true]),
    closed: sometimes(random, 0.3, ['left', 'both', 'neither']),
  };
}

export function chooseSubject(random) {
  const className = random() < 0.05 ? 'CustomWindow' : random.pick(CLASSES);
  const [isRolling, isCustom] = [className === 'rolling', className === 'CustomWindow'];
  const bounds = boundsOf(random, className);
  const span = bounds.duration ?? bounds.retain;
  const timings = isCustom ? ['event', 'nearWall'] : ['event', ...Object.keys(CLOCKS)];
  const timing = span && !isRolling ? random.pick(timings) : 'event';
  const items = random() < 0.1;
  const traits = {
    className,
    timing,
    items,
    span: span ?? 100,
    isHistory: className.endsWith('History'),
    keyed: className.startsWith('Keyed') || (isRolling && random() < 0.4),
    pairs: !items && !isCustom && random() < 0.25,
    pops: (className === 'SlidingWindow' || isCustom) && random() < 0.4,
    start: timing === 'event' ? random.pick([0, -2000, 1.7e12]) : 1.7e12,
    keyCount: random.pick([1, 3, 8, 200]),
    lateShare: isRolling ? 0 : random.pick([0, 0, 0.02, 0.3]),
    missingShare: random.pick([0, 0, 0.05, 0.5]),
    nonFiniteShare: random.pick([0, 0, 0, 0.02]),
    untimedShare: !span || timing === 'function' || timing === 'nearWall' ? random.pick([0, 0.2, 1, 1]) : 0,
    sumsAreExact: random() < 0.6,
  };
  if (mustBeUntimed(traits)) traits.untimedShare = 1;
  if (isCustom) return { traits, options: bounds };
  const options = {
    stats: statsOf(random, traits, bounds),
    ...bounds,
    ...(isRolling ? rollingOptions(random) : span && clockOptions(random, timing)),
    timeUnit: sometimes(random, 0.25, ['s', 'us', 'ns']),
    nan: sometimes(random, 0.2, ['skip']),
    ddof: sometimes(random, 0.1, [0, 2]),
    accuracy: sometimes(random, 0.1, [0.05]),
    precision: sometimes(random, 0.5, [4, 8]),
    interpolation: sometimes(random, traits.isHistory ? 0 : 0.2, ['lower', 'higher', 'nearest', 'midpoint']),
    k: sometimes(random, className.endsWith('Window') ? 0.1 : 0, [1, 3]),
    maxKeys: sometimes(random, className.startsWith('Keyed') ? 0.25 : 0, [2, 5, 50]),
    origin: sometimes(random, traits.isHistory ? 0.25 : 0, [traits.start - 1000, traits.start + 37]),
  };
  return { traits, options: Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) };
}
