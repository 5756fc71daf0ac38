const { execFileSync } = require('node:child_process');
const { join } = require('node:path');

/**
 * Runs `script(windrow, input)` in a new Node.js process, and gives what it returns, through JSON.
 * The function is sent as text, so it can use nothing from around it.
 */
function inChild(script, { input = null, flags = [], env = {} } = {}) {
  const source = `Promise.resolve((${script})(require('windrow'), ${JSON.stringify(input)}))
    .then((result) => console.log(JSON.stringify(result)))`;
  const options = {
    cwd: join(__dirname, '../../..'),
    env: { ...process.env, ...env },
    encoding: 'utf8',
    input: source,
    stdio: 'pipe',
  };
  return JSON.parse(execFileSync(process.execPath, [...flags, '--input-type=commonjs'], options));
}

module.exports = { inChild };
