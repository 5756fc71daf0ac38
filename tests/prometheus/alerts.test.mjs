// A cube's alerts against Prometheus's own rules, on the same samples: `promtool test rules` is told to expect ours.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Cube } from 'windrow';
import { seeded } from '../js/support/random.cjs';

const START = Date.UTC(2025, 2, 3);
// In seconds. Samples lie between the instants, since a range in Prometheus includes its end and ours does not.
const [INTERVAL, EVERY, END] = [5, 30, 3600];
const ROUTES = ['/', '/cart', '/pay'];
const HOSTS = ['a', 'b'];

const over = (stat, metric, last) => `sum by (route) (${stat}_over_time(${metric}[${last}]))`;
const ratio = (last) => `${over('sum', 'failed', last)} / ${over('count', 'failed', last)} > 0.3`;
const burning = (last) => `${ratio(last)} and ${over('count', 'failed', last)} >= 8`;

/** Ours, and the same in PromQL. */
const RULES = {
  burning: [
    { when: 'errorRatio > 0.3 && requests >= 8', last: ['1m', '5m'], for: '2m' },
    `(${burning('1m')}) and (${burning('5m')})`,
  ],
  atOnce: [{ when: 'errorRatio > 0.3', last: '30s' }, ratio('30s')],
  betweenInstants: [{ when: 'errorRatio > 0.3', last: '2m', for: '45s' }, ratio('2m')],
  gone: [{ silent: '3m', for: '1m' }, 'time() - max by (route) (max_over_time(sent_at[1d])) >= 180'],
};

/** Each route is by turns well, failing and down. */
function samplesOf(random) {
  const samples = [];
  const states = ROUTES.map(() => 'well');
  for (let second = INTERVAL; second < END; second += 2 * INTERVAL) {
    ROUTES.forEach((route, i) => {
      if (random() < 0.04) states[i] = random.pick(['well', 'failing', 'down']);
      for (const host of states[i] === 'down' ? [] : HOSTS) {
        const failed = Number(random() < (states[i] === 'failing' ? 0.7 : 0.1));
        samples.push({ route, host, failed, sent_at: second, at: START + 1000 * second });
      }
    });
  }
  return samples;
}

function seriesOf(samples, metric, route, host) {
  const values = Array(END / INTERVAL).fill('_');
  for (const it of samples) if (it.route === route && it.host === host) values[it.sent_at / INTERVAL] = it[metric];
  return { series: `${metric}{route="${route}", host="${host}"}`, values: values.join(' ') };
}

/** What is firing at each instant by the changes of one replay, and what is pending by `alerts()` as it goes. */
function timelineOf(samples, kept) {
  const alerts = Object.entries(RULES).map(([name, [ours]]) => [name, { ...ours, by: ['route'], every: `${EVERY}s` }]);
  const measures = { requests: 'count()', errorRatio: 'mean(failed)' };
  const options = { ...kept, time: 'at', dimensions: ['route', 'host'], measures, alerts: Object.fromEntries(alerts) };
  const changes = [];
  const [replay, live] = [new Cube({ ...options, onAlert: (change) => changes.push(change) }), new Cube(options)];
  replay.pushMany(samples);
  replay.advance(START + 1000 * END);
  for (const name of Object.keys(RULES)) {
    assert.ok(changes.filter(({ alert, state }) => alert === name && state === 'resolved').length > 1, name);
  }
  return Array.from({ length: END / EVERY }, (_, i) => {
    const time = START + 1000 * EVERY * (i + 1);
    for (const sample of samples) if (sample.at < time && sample.at > time - 1000 * EVERY) live.push(sample);
    live.advance(time);
    const isFiring = (name, route) =>
      changes.findLast((it) => it.alert === name && it.key.route === route && it.time <= time)?.state === 'firing';
    return { isFiring, pending: live.alerts().filter(({ state }) => state === 'pending') };
  });
}

const folder = mkdtempSync(join(tmpdir(), 'windrow-rules-'));
after(() => rmSync(folder, { recursive: true }));

/** JSON is YAML. */
function promtool(samples, timeline, firstInstant = EVERY) {
  const rules = Object.entries(RULES).map(([alert, [ours, expr]]) => ({ alert, expr, for: ours.for ?? '0s' }));
  const timed = timeline.map((moment, i) => ({ ...moment, eval_time: `${firstInstant + EVERY * i}s` }));
  const expectations = {
    interval: `${INTERVAL}s`,
    input_series: ['failed', 'sent_at'].flatMap((metric) =>
      ROUTES.flatMap((route) => HOSTS.map((host) => seriesOf(samples, metric, route, host))),
    ),
    alert_rule_test: timed.flatMap(({ eval_time, isFiring }) =>
      Object.keys(RULES).map((alertname) => ({
        eval_time,
        alertname,
        exp_alerts: ROUTES.filter((route) => isFiring(alertname, route)).map((route) => ({ exp_labels: { route } })),
      })),
    ),
    promql_expr_test: timed.map(({ eval_time, pending }) => ({
      eval_time,
      expr: 'sum by (alertname, route) (ALERTS{alertstate="pending"})',
      exp_samples: pending.map(({ alert, key }) => ({
        labels: `{alertname="${alert}", route="${key.route}"}`,
        value: 1,
      })),
    })),
  };
  const tests = { rule_files: ['rules.json'], evaluation_interval: `${EVERY}s`, tests: [expectations] };
  writeFileSync(join(folder, 'rules.json'), JSON.stringify({ groups: [{ name: 'windrow', rules }] }));
  writeFileSync(join(folder, 'tests.json'), JSON.stringify(tests));
  const { error, status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', 'tests.json'], { cwd: folder });
  assert.ifError(error);
  return { status, output: `${stdout}${stderr}` };
}

[{ duration: '5m' }, { duration: '10m', step: '10s' }, { tiers: { '30s': '1h' } }].forEach((kept, seed) => {
  test(`in ${JSON.stringify(kept)}, alerts are pending, fire and resolve when Prometheus's do`, () => {
    const samples = samplesOf(seeded(seed));
    const { status, output } = promtool(samples, timelineOf(samples, kept));
    assert.equal(status, 0, output);
  });
});

test('promtool notices alerts that are one instant late', () => {
  const samples = samplesOf(seeded(0));
  const { status, output } = promtool(samples, timelineOf(samples, { duration: '5m' }), 2 * EVERY);
  assert.equal(status, 1);
  for (const name of Object.keys(RULES)) assert.match(output, new RegExp(`alertname: ${name},`));
});
