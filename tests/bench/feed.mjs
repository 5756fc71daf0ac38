import { checkAgreement, median, race, resultOf } from './harness/race.mjs';
import { timeRatio } from './harness/rows.mjs';
import { asText, feeding, FRAME_WORK, framesOf, liveRequests } from './work/frames.mjs';
import { figuresOf, newCube } from './work/records.mjs';

/** Fewer than in the other rows, to keep the run short. */
const FOR_PERSPECTIVE = 20_000;

async function besidePerspective() {
  const { timePerspective } = await import('./peers/perspective.mjs');
  const frames = framesOf(liveRequests(FOR_PERSPECTIVE), 100, JSON.stringify, asText);
  const ours = feeding(newCube, {}, frames, (cube) => figuresOf(cube.total()));
  const runs = [];
  for (let round = 0; round < 3; round++) runs.push(await timePerspective(frames));
  const check = () => checkAgreement(resultOf(ours), runs[0].figures);
  const ns = await race({ ours }, { units: FOR_PERSPECTIVE, check, rounds: 61 });
  return timeRatio(ns.ours, (median(runs.map(({ milliseconds }) => milliseconds)) * 1e6) / FOR_PERSPECTIVE);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'From JSON frames to an answer, beside JSON.parse and Maps: time for each record',
  columns: ['windrow', 'peer', 'speed-up'],
  rows: [
    ...FRAME_WORK.map(({ race, ...row }) => ({
      ...row,
      measure: () => race().then(({ ours, peer }) => timeRatio(ours, peer)),
    })),
    { name: 'frames of 100 records (Perspective)', measure: besidePerspective },
  ],
};
