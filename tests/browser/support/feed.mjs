import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { WebSocketServer } from 'ws';

/** A key and its certificate for loopback, in one text. */
function selfSigned() {
  const flags = '-x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1';
  const pem = execFileSync('openssl', ['req', ...flags.split(' '), '-keyout', '-'], { stdio: 'pipe' });
  return { key: pem, cert: pem };
}

/** A feed of the test's own, which sends `frames` to each client that comes. */
export async function startFeed(t, frames = [], { isSecure = false } = {}) {
  const site = isSecure ? https.createServer(selfSigned()) : http.createServer();
  const server = new WebSocketServer({ server: site });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const [received, addresses] = [[], []];
  const textOf = (frame) => (typeof frame === 'string' ? frame : JSON.stringify(frame));
  server.on('connection', (socket, { url }) => {
    addresses.push(url);
    socket.on('message', (data) => received.push(String(data)));
    for (const frame of frames) socket.send(textOf(frame));
  });
  const stop = () => {
    for (const socket of server.clients) socket.terminate();
    site.close().closeAllConnections();
  };
  t.after(stop);
  const host = `127.0.0.1:${site.address().port}`;
  const send = (frame) => server.clients.forEach((socket) => socket.send(textOf(frame)));
  const close = (...how) => server.clients.forEach((socket) => socket.close(...how));
  return { host, address: `${isSecure ? 'wss' : 'ws'}://${host}`, received, addresses, send, close, stop };
}
