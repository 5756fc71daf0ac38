import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';

/** Serves a registry on loopback, and starts a Prometheus that scrapes it. */
export async function scrapedByPrometheus(registry) {
  const endpoint = http.createServer(async (_, response) => {
    response.setHeader('content-type', registry.contentType).end(await registry.metrics());
  });
  await once(endpoint.listen(0, '127.0.0.1').unref(), 'listening');

  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-prometheus-'));
  const job = { job_name: 'test', static_configs: [{ targets: [`127.0.0.1:${endpoint.address().port}`] }] };
  // JSON is YAML.
  const config = JSON.stringify({ global: { scrape_interval: '500ms' }, scrape_configs: [job] });
  fs.writeFileSync(path.join(folder, 'config.yml'), config);
  const flags = ['--config.file=config.yml', '--storage.tsdb.path=data', '--web.listen-address=127.0.0.1:0'];
  const child = spawn('prometheus', flags, { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = new Promise((resolve) => child.on('close', resolve));

  let log = '';
  const address = await new Promise((resolve, reject) => {
    child.on('error', (cause) => reject(new Error('Install Prometheus (Debian: apt install prometheus).', { cause })));
    closed.then(() => reject(new Error(`Prometheus stopped:\n${log}`)));
    createInterface(child.stderr).on('line', (line) => {
      log += `${line}\n`;
      const listening = /Listening on.* address=(\S+)/.exec(log);
      if (listening && log.includes('ready to receive')) resolve(listening[1]);
    });
  });

  return {
    /** Gives `[{ labels, value }]`, without the labels that Prometheus adds. */
    async query(query) {
      const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
      const { data, error } = await response.json();
      if (error) throw new Error(error);
      return data.result.map(({ metric, value }) => {
        for (const added of ['__name__', 'job', 'instance']) delete metric[added];
        return { labels: metric, value: Number(value[1].replace('Inf', 'Infinity')) };
      });
    },
    async stop() {
      child.kill();
      await closed;
      endpoint.close();
      fs.rmSync(folder, { recursive: true });
    },
  };
}
