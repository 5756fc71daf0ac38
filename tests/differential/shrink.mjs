const MOST_TRIES = 4000;

/** Options whose absence is valid, and crosses none of the rules in corrections.mjs. */
const OPTIONAL =
  'algorithm grace drawers nan ddof accuracy precision interpolation k maxKeys origin minCount center closed';

/** A smaller scenario in which `check` still finds a difference. */
export function shrunk(given, check) {
  let scenario = given;
  let tries = 0;

  function adopt(candidate) {
    const differs = tries++ < MOST_TRIES && check(candidate);
    if (differs) scenario = candidate;
    return differs;
  }

  /** Takes ever shorter runs out of a list. `withList` puts a list in its place in the scenario. */
  function thin(list, withList, least = 0) {
    for (let run = Math.ceil(list.length / 2); run > 0; run = run > 1 ? Math.ceil(run / 2) : 0) {
      for (let at = 0; at < list.length && tries < MOST_TRIES;) {
        const shorter = list.toSpliced(at, run);
        if (shorter.length >= least && adopt(withList(shorter))) list = shorter;
        else at += run;
      }
    }
  }

  const withOptions = (changed) => ({ ...scenario, options: { ...scenario.options, ...changed } });
  const withCall = (i, changed) => ({
    ...scenario,
    calls: scenario.calls.with(i, { ...scenario.calls[i], ...changed }),
  });

  adopt({ ...scenario, calls: scenario.calls.slice(0, check(scenario).index + 1) });
  for (let before; before !== scenario;) {
    before = scenario;
    thin(scenario.options.stats ?? [], (stats) => withOptions({ stats }), 1);
    thin(scenario.calls, (calls) => ({ ...scenario, calls }));
    scenario.calls.forEach((call, i) => {
      thin(call.events ?? [], (events) => withCall(i, { events }), 1);
      thin(call.calls ?? [], (calls) => withCall(i, { calls }));
    });
    for (const name of OPTIONAL.split(' ')) {
      if (scenario.options[name] !== undefined) adopt(withOptions({ [name]: undefined }));
    }
  }
  return scenario;
}
