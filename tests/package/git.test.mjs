import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { fromRoot, root } from '../../js/scripts/files.mjs';
import { EXPECTED, Project } from './support/project.mjs';

/** A repository with the working tree as its one commit, so that changes not yet committed are tested too. */
function repositoryOfWorkingTree() {
  const repository = new Project();
  const files = repository.run('git', ['ls-files', '--cached', '--others', '--exclude-standard'], { cwd: root });
  for (const file of files.split('\n')) {
    if (fs.existsSync(fromRoot(file))) fs.cpSync(fromRoot(file), repository.path(file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false'];
  repository.run('git', ['init', '-q']);
  repository.run('git', ['add', '.']);
  repository.run('git', [...identity, 'commit', '-qm', 'Working tree']);
  return repository;
}

test('an install from a git URL needs no C++ toolchain', () => {
  const url = `git+${pathToFileURL(repositoryOfWorkingTree().folder)}`;
  const project = new Project();
  fs.mkdirSync(project.path('bin'));
  // The last three are for git's own scripts.
  for (const program of ['node', 'npm', 'git', 'sh', 'basename', 'sed', 'uname']) {
    fs.symlinkSync(project.run('sh', ['-c', `command -v ${program}`]), project.path('bin', program));
  }
  project.install(url, { PATH: project.path('bin'), XDG_CACHE_HOME: project.path('empty-cache') });
  project.copy('exercise.mjs', 'node');
  assert.deepEqual(project.evaluate(['import.mjs']), EXPECTED);
  assert.ok(fs.existsSync(project.path('node_modules/windrow/dist/windrow.d.ts')));
});
