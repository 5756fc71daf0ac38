const { execFile } = require('node:child_process');
const { promisify } = require('node:util');

/** What a script prints, in a process of its own that must end by itself and succeed. */
async function outputOf(script, { flags = [], args = [] } = {}) {
  const command = [...flags, '--input-type=commonjs', '-e', script, ...args];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { cwd: __dirname, timeout: 20_000 });
  return stdout + stderr;
}

module.exports = { outputOf };
