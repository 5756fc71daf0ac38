// Spreads orders over four shards, stops a worker, and gets the same answer from its successor.
// Run `node docs/examples/nats.mjs`. It starts a nats-server of its own, which must be installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { connect } from '@nats-io/transport-node';
import { publisher, remote, serve } from 'windrow/nats';

async function demonstrate(nats) {
  const name = 'orders';
  const history = { dimensions: ['shop', 'item'], tiers: { '1m': '2d', '1d': '5y' }, stats: ['count', 'sum'] };
  const out = await publisher(nats, { name, shards: 4, history });
  // In production, each of these is a process of its own, on any machine.
  const workers = [await serve(nats, { name, shards: [0, 1] }), await serve(nats, { name, shards: [2, 3] })];
  const orders = await remote(nats, { name });

  for (let i = 0; i < 90_000; i++) out.push({ shop: i % 100, item: ['tea', 'coffee', 'cocoa'][i % 3] }, 1 + (i % 3));
  await out.flush();
  const best = async () => JSON.stringify(await orders.top('sum', 2, { by: ['item'], last: '1h' }));
  console.log(await best());

  await workers[1].close();
  console.log(await best().catch((error) => error.message));

  workers[1] = await serve(nats, { name, shards: [2, 3] });
  console.log(await best());
  await Promise.all([out, orders, ...workers].map((it) => it.close()));
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-example-'));
const server = spawn('nats-server', ['--jetstream', '--store_dir', folder, '--addr', '127.0.0.1', '--port', '-1'], {
  // Debian installs it where only root looks.
  env: { ...process.env, PATH: `${process.env.PATH}${path.delimiter}/usr/sbin` },
});
try {
  const servers = await new Promise((resolve, reject) => {
    server.on('error', () => reject(new Error('Install NATS first (Debian: apt install nats-server).')));
    server.on('close', () => reject(new Error('nats-server has stopped.')));
    createInterface(server.stderr).on('line', (line) => {
      const listening = /client connections on (\S+)/.exec(line);
      if (listening) resolve(listening[1]);
    });
  });
  const nats = await connect({ servers });
  await demonstrate(nats).finally(() => nats.close());
} finally {
  if (server.kill('SIGKILL')) await once(server, 'close');
  fs.rmSync(folder, { recursive: true });
}
