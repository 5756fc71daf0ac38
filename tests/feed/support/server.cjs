const { once } = require('node:events');
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('windrow/feed');
const { WebSocketServer } = require('ws');

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** Waits for a condition. The limit is generous, because it only matters when a test fails. */
async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await sleep(5);
  }
}

/** A WebSocket server on loopback. `onClient` gets each client, with `number` counting from 1. */
async function serve(onClient = () => {}, options = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options });
  await once(server, 'listening');
  const clients = [];
  server.on('connection', (socket, request) => {
    const client = {
      number: clients.length + 1,
      socket,
      request,
      received: [],
      send: (...frames) => frames.forEach((frame) => socket.send(JSON.stringify(frame))),
      onJson: (listener) => socket.on('message', (data) => listener(JSON.parse(data))),
    };
    clients.push(client);
    socket.on('error', () => {});
    socket.on('message', (data, binary) => client.received.push(binary ? [...data] : String(data)));
    onClient(client);
  });
  cleanups.push(() => {
    for (const { socket } of clients) socket.terminate();
    return new Promise((resolve) => server.close(resolve));
  });
  return { url: `ws://127.0.0.1:${server.address().port}`, clients };
}

/** A TCP server on loopback that never completes a handshake. */
async function serveTcp(onSocket = () => {}) {
  const sockets = [];
  const server = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    onSocket(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  });
  return { url: `ws://127.0.0.1:${server.address().port}`, sockets };
}

/** `connect` with a short backoff, closed after the test. It also keeps the errors and statuses. */
function open(address, options) {
  const errors = [];
  const statuses = [];
  const feed = connect(address, {
    backoff: { min: 5, max: 20 },
    onError: (error) => errors.push(error),
    onStatus: (status) => statuses.push(status),
    ...options,
  });
  cleanups.push(feed.close);
  return { feed, errors, statuses };
}

module.exports = { open, serve, serveTcp, until };
