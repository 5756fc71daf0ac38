// Drives random calls through this build and through the first release, and stops at the first difference.
//   --seed N    the first scenario (1)
//   --count N   how many scenarios, with seeds counting up from there
//   --all       goes on after a difference
import { parseArgs } from 'node:util';
import * as current from 'windrow';
import { differenceIn } from './compare.mjs';
import { loadRelease, RELEASE } from './release.mjs';
import { scenarioOf } from './scenario.mjs';
import { shrunk } from './shrink.mjs';
import { traceOf } from './trace.mjs';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '1500' },
    all: { type: 'boolean' },
  },
});
const [first, count] = [Number(values.seed), Number(values.count)];
if (!Number.isInteger(first) || !Number.isInteger(count) || count < 1) {
  console.error('--seed must be a whole number, and --count one above zero.');
  process.exit(2);
}

const released = await loadRelease();
const check = (scenario) => differenceIn(scenario, released, current);
let calls = 0;
let differences = 0;
for (let seed = first; seed < first + count && (values.all || differences === 0); seed++) {
  const scenario = scenarioOf(seed);
  calls += scenario.calls.length;
  if (!check(scenario)) continue;
  differences++;
  const smallest = shrunk(scenario, check);
  console.log(`\n// npm run test:differential -- --seed ${seed} --count 1\n${traceOf(smallest, check(smallest))}`);
}
if (differences > 0) process.exitCode = 1;
else console.log(`${count} scenarios of ${calls} calls in all agree with ${RELEASE}.`);
