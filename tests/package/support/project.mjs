import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from '../../../js/scripts/files.mjs';

/** What fixtures/exercise.mjs gives. */
export const EXPECTED = {
  window: { mean: 3, max: 4 },
  history: { count: 3, sum: 60 },
  rolling: [1, 3, 5],
};

export const fixture = (name) => path.join(root, 'tests/package/fixtures', name);

/** These would point a nested npm back at the checkout. The ones that say how to reach the registry stay. */
const INHERITED = /^(npm_(?!config_(registry|cache|userconfig|cafile|\w*proxy)$)|NODE_TEST_CONTEXT|INIT_CWD)/;
const userEnvironment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

/** A folder outside the checkout, removed when the process ends. */
export class Project {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-')));

  constructor() {
    process.on('exit', () => fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
  }

  /** A project with the packed tarball installed, and the fixtures named. */
  static withTarball(...fixtures) {
    const project = new Project();
    const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', project.folder];
    project.tarball = project.path(project.run('npm', pack, { cwd: root }).split('\n').at(-1));
    project.install(project.tarball);
    project.copy('exercise.mjs', ...fixtures);
    return project;
  }

  path(...parts) {
    return path.join(this.folder, ...parts);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  /** Copies fixtures here. Of a folder, it copies what is in it. */
  copy(...names) {
    for (const name of names) {
      const isFolder = fs.statSync(fixture(name)).isDirectory();
      fs.cpSync(fixture(name), isFolder ? this.folder : this.path(name), { recursive: true });
    }
  }

  install(spec, env) {
    this.write('package.json', '{ "name": "user", "private": true }');
    this.run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', spec], { env });
  }

  /** Runs a program that must succeed, and gives what it printed. */
  run(program, args, { cwd = this.folder, env } = {}) {
    const options = { cwd, env: { ...userEnvironment, ...env }, encoding: 'utf8', timeout: 600_000 };
    const { status, error, stdout, stderr } = spawnSync(program, args, options);
    assert.equal(status, 0, `${program} ${args.join(' ')} failed:\n${error ?? ''}${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Runs a script of the checkout's, such as a tool in its node_modules. */
  runTool(script, ...args) {
    return this.run(process.execPath, [path.join(root, script), ...args]);
  }

  /** The JSON that a Node.js process prints. */
  evaluate(args, node = process.execPath) {
    return JSON.parse(this.run(node, args));
  }
}
