import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectTo } from './server.mjs';

/** Gives what writes to the socket at the link's pace. */
function slowed(socket, link, isCut = () => false) {
  let [passed, freeAt] = [Promise.resolve(), 0];
  return (chunk) => {
    freeAt = Math.max(freeAt, performance.now()) + (1000 * chunk.length) / link.bytesPerSecond;
    const due = freeAt + link.delay;
    passed = passed.then(async () => {
      while ((isCut() || performance.now() < due) && !socket.destroyed) await sleep(2);
      socket.write(chunk);
    });
  };
}

/**
 * A connection to a server on loopback, through a link that the test may change at any time: `bytesPerSecond` and `delay`
 * slow each way, `isCut` holds back what the client sends, and `rewrite` changes the text that it gets.
 */
export async function connectThrough(t, server, settings = {}) {
  const link = { bytesPerSecond: Infinity, delay: 0, isCut: false, rewrite: (text) => text, sent: 0, ...settings };
  const sockets = [];
  const proxy = net.createServer({ noDelay: true }, (client) => {
    const [host, port] = server.address.split(':');
    const upstream = net.connect({ host, port, noDelay: true });
    sockets.push(client, upstream);
    const [up, down] = [slowed(upstream, link, () => link.isCut), slowed(client, link)];
    client.on('data', (chunk) => ((link.sent += chunk.length), up(chunk)));
    upstream.on('data', (chunk) => down(Buffer.from(link.rewrite(chunk.toString('latin1')), 'latin1')));
    for (const socket of [client, upstream])
      socket.on('error', () => {}).on('close', () => [client, upstream].forEach((it) => it.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const nats = await connectTo(`127.0.0.1:${proxy.address().port}`);
  t.after(async () => {
    await nats.close();
    for (const socket of sockets) socket.destroy();
    proxy.close();
  });
  return Object.assign(link, { nats });
}
