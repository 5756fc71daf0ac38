import { Player } from './play.mjs';

function areClose(a, b) {
  // Numbers this large are times.
  const tolerance = Math.abs(a) > 1e11 ? 1e-3 : 1e-8 * (1 + Math.abs(a));
  return Number.isFinite(a) && Math.abs(a - b) <= tolerance;
}

/** The first place where two outcomes differ by more than rounding. */
function firstDifference(released, current) {
  if (Object.is(released, current)) return undefined;
  if (typeof released === 'number' && typeof current === 'number' && areClose(released, current)) return undefined;
  if (!(released instanceof Object) || released.constructor !== current?.constructor)
    return { path: '', released, current };
  const isList = released.length !== undefined;
  if (isList && released.length !== current.length) return { path: '', released, current };
  for (const name of isList ? released.keys() : new Set([...Object.keys(released), ...Object.keys(current)])) {
    const found = firstDifference(released[name], current[name]);
    if (found) return { ...found, path: (isList ? `[${name}]` : `.${name}`) + found.path };
  }
  return undefined;
}

/** `{ index, path, released, current }` for the first call on which the builds differ; the constructor's index is -1. */
export function differenceIn(scenario, releasedApi, currentApi) {
  const [released, current] = [new Player(releasedApi, scenario), new Player(currentApi, scenario)];
  try {
    const [first] = scenario.calls;
    const creation = { name: 'new', wall: first?.calls?.[0]?.wall ?? first?.wall ?? 0 };
    for (let index = -1; index < scenario.calls.length; index++) {
      const call = scenario.calls[index] ?? creation;
      const expected = released.outcomeOf(call);
      if (expected.error && (index < 0 || !expected.error.includes('WINDROW_'))) {
        throw new Error(`The scenario is at fault: ${call.name} gave ${expected.error} in the release.`);
      }
      const outcome = current.outcomeOf(call, released);
      const found = firstDifference({ error: expected.error, ...expected }, outcome);
      if (found) return { index, ...found };
    }
    return undefined;
  } finally {
    released.dispose();
    current.dispose();
  }
}
