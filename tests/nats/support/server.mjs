import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { connect } from '@nats-io/transport-node';

/** Fixed beforehand, since the servers of a cluster must know each other's, and a restart must keep them. */
export async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}

class Server {
  constructor(name, port, socketPort, config) {
    this.name = name;
    this.address = `127.0.0.1:${port}`;
    this.socketUrl = `ws://127.0.0.1:${socketPort}`;
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-nats-'));
    const lines = [
      `server_name: ${name}`,
      `listen: "${this.address}"`,
      `websocket { listen: "127.0.0.1:${socketPort}", no_tls: true }`,
      config.includes('store_dir') ? '' : 'jetstream { store_dir: data }',
      config,
    ];
    fs.writeFileSync(path.join(this.folder, 'server.conf'), lines.join('\n'));
  }

  start() {
    // Debian installs it where only root looks.
    const env = { ...process.env, PATH: `${process.env.PATH}${path.delimiter}/usr/sbin` };
    const child = spawn('nats-server', ['-c', 'server.conf'], {
      cwd: this.folder,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const kill = () => child.kill('SIGKILL');
    process.on('exit', kill);
    const closed = new Promise((resolve) => child.on('close', resolve)).then(() => process.off('exit', kill));
    this.kill = () => (kill(), closed);
    let log = '';
    return new Promise((resolve, reject) => {
      child.on('error', (cause) => reject(new Error('Install NATS (Debian: apt install nats-server).', { cause })));
      closed.then(() => reject(new Error(`nats-server stopped:\n${log}`)));
      createInterface(child.stderr).on('line', (line) => {
        log += `${line}\n`;
        if (line.includes('Server is ready')) resolve(this);
      });
    });
  }

  async stop() {
    await this.kill();
    fs.rmSync(this.folder, { recursive: true });
  }
}

/** With JetStream and a WebSocket listener, on loopback. A `config` with a `store_dir` has its own JetStream block. */
export async function startServer(config = '', name = 'only') {
  const [port, socketPort] = await freePorts(2);
  return new Server(name, port, socketPort, config).start();
}

export async function startCluster() {
  const ports = await freePorts(9);
  const routes = ports.slice(6).map((port) => `"nats://127.0.0.1:${port}"`);
  const config = (i) => `cluster { name: test, listen: "127.0.0.1:${ports[6 + i]}", routes: [${routes}] }`;
  return Promise.all([0, 1, 2].map((i) => new Server(`server-${i}`, ports[i], ports[3 + i], config(i)).start()));
}

/** To the first address that answers, and again for as long as it takes. */
export function connectTo(servers, options) {
  return connect({ servers, noRandomize: true, maxReconnectAttempts: -1, reconnectTimeWait: 100, ...options });
}
