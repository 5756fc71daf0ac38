import { fork } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { speedupChart } from './harness/chart.mjs';
import { markdownTable, textHeading, textRow, verdict } from './harness/report.mjs';
import { loadSection, SECTIONS } from './harness/sections.mjs';
import { installPeers } from './peers/install.mjs';

const USAGE = `npm run bench -- [SECTION [WORD...]]   measures everything, a section, or its rows with every WORD in their name
npm run bench -- --report              writes the latest figures to build/bench/results.md and docs/images/performance.svg

Sections: ${SECTIONS.join(', ')}`;

const OUTPUT = new URL('../../build/bench/', import.meta.url);
const SAVED = new URL('results.json', OUTPUT);
const CHART = new URL('../../docs/images/performance.svg', import.meta.url);

const machine = `${cpus()[0].model.trim()}, ${cpus().length} cores, Node.js ${process.versions.node}`;
const loadSaved = () => (existsSync(SAVED) ? JSON.parse(readFileSync(SAVED, 'utf8')) : {});

function save(section, row, measurement) {
  const saved = loadSaved();
  saved[section] = { ...saved[section], [row.name]: measurement };
  writeFileSync(SAVED, JSON.stringify(saved, null, 2));
}

/** Gives `undefined` if the row fails; its error is then on the terminal. */
function measureInChild(section, index) {
  const child = fork(new URL('harness/child.mjs', import.meta.url), [section, String(index)], {
    execArgv: [...process.execArgv, '--expose-gc'],
  });
  return new Promise((resolve) => {
    child.on('message', (measurement) => child.on('close', () => resolve(measurement)));
    child.on('close', (code) => code !== 0 && resolve(undefined));
  });
}

async function measure(names, words) {
  const tally = { met: 0, missed: 0, failed: 0, '': 0 };
  console.log(machine);
  for (const name of names) {
    const section = await loadSection(name);
    const chosen = section.rows.filter((row) => words.every((word) => row.name.includes(word)));
    if (chosen.length === 0) throw new Error(`No row of ${name} has ${words.join(' and ')} in its name.`);
    console.log(textHeading(section));
    for (const row of chosen) {
      const measurement = await measureInChild(name, section.rows.indexOf(row));
      save(name, row, measurement);
      tally[measurement ? verdict({ ...row, ...measurement }) : 'failed']++;
      console.log(measurement ? textRow(section, { ...row, ...measurement }) : `${row.name}: failed`);
    }
  }
  console.log(`\nTargets met: ${tally.met}, missed: ${tally.missed}. Rows that failed to run: ${tally.failed}.`);
  if (tally.failed > 0) process.exitCode = 1;
}

async function report() {
  const saved = loadSaved();
  const [tables, charted] = [[], []];
  for (const name of SECTIONS.filter((name) => saved[name])) {
    const section = await loadSection(name);
    const rows = section.rows.flatMap((row) => (saved[name][row.name] ? { ...row, ...saved[name][row.name] } : []));
    tables.push(markdownTable(section, rows));
    charted.push(...rows.filter((row) => row.charted));
  }
  if (tables.length === 0) throw new Error('Nothing has been measured yet. Run "npm run bench" first.');
  writeFileSync(new URL('results.md', OUTPUT), [`Measured on ${machine}.\n`, ...tables].join('\n'));
  if (charted.length > 0) writeFileSync(CHART, speedupChart(charted));
  console.log('Wrote build/bench/results.md.');
}

const { values: flags, positionals } = parseArgs({
  options: { report: { type: 'boolean' }, help: { type: 'boolean' } },
  allowPositionals: true,
});
const [section, ...words] = positionals;

if (flags.help || (section && !SECTIONS.includes(section))) {
  console.log(USAGE);
  process.exitCode = flags.help ? 0 : 2;
} else {
  installPeers();
  mkdirSync(OUTPUT, { recursive: true });
  await (flags.report ? report() : measure(section ? [section] : SECTIONS, words));
}
