const { outputOf } = require('./support/child.cjs');
const { serve, serveTcp } = require('./support/server.cjs');

/** Every timer is set far beyond the time that the process is given, so one left running fails the test. */
function closeWhen(url, status) {
  const script = `
    const feed = require('windrow/feed').connect(process.argv[1], {
      into: [{ push() {} }],
      ping: { message: 'ping', every: '1h' }, idleTimeout: '1h', connectTimeout: '1h', backoff: { min: '1h' },
      onStatus: (status) => status === process.argv[2] && setTimeout(feed.close, 100),
    });
    if (process.argv[2] === 'at once') feed.close();
    process.on('exit', () => console.log(feed.status));`;
  return outputOf(script, { args: [url, status] });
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

test('an idle timeout while the socket is closing leaves no timer behind', async () => {
  const { url } = await serve(({ request, socket, number }) => {
    if (number > 1) return;
    socket.close();
    request.socket.pause();
  });
  const script = `
    const feed = require('windrow/feed').connect(process.argv[1], {
      into: [{ push() {} }], ping: { message: 'ping', every: '1h' }, idleTimeout: 100, backoff: { min: 1 },
      onStatus: () => feed.counters.reconnects > 0 && feed.close(),
    });
    process.on('exit', () => console.log(feed.status));`;
  expect(await outputOf(script, { args: [url] })).toBe('closed\n');
});

test('no rejection from a function of the user ends the process, and each is heard', async () => {
  const { url } = await serve(({ send }) => send({ v: 1 }, {}));
  const script = `
    const { connect } = require('windrow/feed');
    const heard = (reason, options, address = process.argv[1]) => new Promise((resolve) => {
      const onError = (error) => {
        if (error !== reason && !('cause' in error && error.cause === reason)) return;
        feed.close();
        resolve();
        return Promise.reject('from onError');
      };
      const feed = connect(address, { value: 'v', into: [{ push() {} }], onError, ...options });
    });
    const logged = new Set();
    console.error = (error) => logged.add(error);
    const names = 'subscribe onSkip onStatus onMessage onRawFrame filter parse records value time id'.split(' ');
    const all = [new Error('mine'), 'text', undefined, null].flatMap((reason) => {
      const reject = () => Promise.reject(reason);
      return [
        ...names.map((name) => heard(reason, { [name]: reject })),
        heard(reason, { subscribe: reject() }),
        heard(reason, { ping: { message: reject, every: 5 } }),
        heard(reason, { into: [{ push: reject }] }),
        heard(reason, { into: [{ target: { push() {} }, filter: reject }] }),
        heard(reason, {}, reject),
      ];
    });
    Promise.all(all).then(() => setTimeout(() => console.log(all.length, [...logged])));`;
  expect(await outputOf(script, { args: [url] })).toBe("64 [ 'from onError' ]\n");
});
