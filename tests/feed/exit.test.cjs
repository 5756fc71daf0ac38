const { execFile } = require('node:child_process');
const { promisify } = require('node:util');
const { serve, serveTcp } = require('./support/server.cjs');

/** Every timer is set far beyond the time that the process is given, so one left running fails the test. */
async function closeWhen(url, status) {
  const script = `
    const feed = require('windrow/feed').connect(process.argv[1], {
      into: [{ push() {} }],
      ping: { message: 'ping', every: '1h' }, idleTimeout: '1h', connectTimeout: '1h', backoff: { min: '1h' },
      onStatus: (status) => status === process.argv[2] && setTimeout(feed.close, 100),
    });
    if (process.argv[2] === 'at once') feed.close();
    process.on('exit', () => console.log(feed.status));`;
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=commonjs', '-e', script, url, status],
    { cwd: __dirname, timeout: 20_000 },
  );
  return stdout + stderr;
}

test.each([
  ['before the first attempt', () => serve(), 'at once'],
  ['in a handshake that gets no answer', () => serveTcp(), 'connecting'],
  ['while open', () => serve(), 'open'],
  ['while open to a server that has stopped reading', () => serve(({ request }) => request.socket.pause()), 'open'],
  ['while waiting to reconnect', () => serve(({ socket }) => socket.terminate()), 'reconnecting'],
])('close lets the process exit %s', async (_, start, status) => {
  expect(await closeWhen((await start()).url, status)).toBe('closed\n');
});
