import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const { requests, server } = await import(pathToFileURL(process.argv[2]));

const [print, alerts] = [console.log, []];
console.log = (...words) => alerts.push(words.join(' '));

server.on('request', async ({ url }, response) => {
  if (url === '/') await sleep(30);
  response.writeHead(url.endsWith('?fail') ? 503 : 200).end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');

async function request(path, count) {
  for (let i = 0; i < count; i++) {
    const [response] = await once(get({ host: '127.0.0.1', port: server.address().port, path }), 'response');
    await once(response.resume(), 'end');
  }
}

await request('/', 4);
await request('/no/such/page', 2);
await request('/pay?fail', 4);
await request('/pay', 96);
await once(server.close(), 'close');
const rows = requests.rows({ last: '5m' });
requests.advance(requests.now + 600_000);
print(JSON.stringify({ alerts, rows }));
