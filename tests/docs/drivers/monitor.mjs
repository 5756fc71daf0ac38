import cluster from 'node:cluster';
import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const { monitor } = await import(pathToFileURL(process.argv[2]));

const routes = {
  '/pay': (request, response) => response.writeHead(request.url.endsWith('?fail') ? 503 : 200).end(`${process.pid}`),
  '/slow': (_, response) => sleep(30).then(() => response.end(`${process.pid}`)),
};
const alerts = [];
const reports = new EventEmitter();
monitor(routes, {
  listen: { host: '127.0.0.1', port: 0 },
  every: 50,
  onReport: (report) => reports.emit('report', report),
  onAlert: (route, state) => alerts.push(`${route} ${state}`),
});

if (cluster.isPrimary) {
  const listening = await Promise.all(Object.values(cluster.workers).map((worker) => once(worker, 'listening')));
  const [[{ port }]] = listening;
  const workers = new Set();
  let sent = 0;

  /** Each has its own connection, so that the workers take turns. Gives the first report that has them all. */
  async function request(path, count) {
    for (let i = 0; i < count; i++, sent++) {
      const [response] = await once(get({ host: '127.0.0.1', port, path, agent: false }), 'response');
      for await (const pid of response) workers.add(String(pid));
    }
    for (;;) {
      const [report] = await once(reports, 'report');
      if (report['1m'].reduce((total, row) => total + row.count, 0) === sent) return report;
    }
  }

  await request('/slow', 4);
  await request('/no/such/page', 2);
  await request('/pay?fail', 4);
  const report = await request('/pay', 96);
  await Promise.all(Object.values(cluster.workers).map((worker) => (worker.kill(), once(worker, 'exit'))));
  console.log(JSON.stringify({ workers: workers.size, alerts, report }));
}
