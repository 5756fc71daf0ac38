import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { root } from '../../js/scripts/files.mjs';
import { cmakeEnvironment } from '../../js/scripts/toolchain.mjs';
import { fixture, Project } from './support/project.mjs';

const { PATH, CMAKE_GENERATOR } = await cmakeEnvironment();
const cmake = (project, ...args) => project.run('cmake', args, { env: { PATH, CMAKE_GENERATOR } });

function assertConsumerWorks(project, definition) {
  cmake(project, '-S', fixture('cpp'), '-B', 'consumer', definition);
  cmake(project, '--build', 'consumer');
  assert.equal(project.run(project.path('consumer/consumer'), []), 'mean 3, sum 60');
  const objects = fs.readdirSync(project.folder, { recursive: true }).filter((file) => file.endsWith('.cpp.o'));
  assert.deepEqual(objects, ['consumer/CMakeFiles/consumer.dir/main.cpp.o']);
}

test('a C++ project uses the headers through add_subdirectory, and builds nothing of ours', () => {
  assertConsumerWorks(new Project(), `-DWINDROW_SOURCE=${root}`);
});

test('a C++ project uses the installed headers through find_package', () => {
  const project = new Project();
  cmake(project, '-S', root, '-B', 'windrow');
  cmake(project, '--install', 'windrow', '--prefix', project.path('prefix'));
  assertConsumerWorks(project, `-DCMAKE_PREFIX_PATH=${project.path('prefix')}`);
});
