// Monitors an HTTP server: node docs/examples/gateway.mjs sends it some requests, and prints the routes that fail most.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Cube } from 'windrow';

const ROUTES = ['/cart', '/pay'];

const traffic = new Cube({
  // Each combination is a key, so a path that the client made up must not be a dimension.
  dimensions: { route: "route ?? 'other'", class: 'floor(status / 100)' },
  duration: '15m',
  step: '10s',
  measures: {
    requests: 'count()',
    errorRatio: 'mean(status >= 500)',
    p99: 'approxP99(ms)',
    users: "approxDistinct(headers['x-user'])",
  },
});

const server = createServer((request, response) => {
  const start = performance.now();
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  const route = ROUTES.find((known) => known === pathname);
  if (pathname === '/report') {
    response.end(JSON.stringify(traffic.rows({ by: ['route'], last: '5m', orderBy: '-errorRatio', limit: 10 })));
    return;
  }
  response.on('finish', () => {
    traffic.push({ route, status: response.statusCode, ms: performance.now() - start, headers: request.headers });
  });
  response.writeHead(!route ? 404 : searchParams.has('declined') ? 502 : 200).end();
});

await once(server.listen(0, '127.0.0.1'), 'listening');
const address = `http://127.0.0.1:${server.address().port}`;
for (let i = 0; i < 60; i++) {
  const path = ['/cart', '/pay', '/cart', '/pay?declined', '/pay', `/probe${i}`][i % 6];
  await fetch(address + path, { headers: { 'x-user': `user-${i % 5}` } });
}
console.log(await (await fetch(`${address}/report`)).text());
server.close();
