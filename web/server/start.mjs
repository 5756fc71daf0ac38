import { parseArgs } from 'node:util';
import { buildPage } from './page.mjs';
import { startServer } from './server.mjs';
import { serveShop } from './shop-feed.mjs';

function wantedPort() {
  try {
    const text = parseArgs({ options: { port: { type: 'string' } } }).values.port ?? (process.env.PORT || '5180');
    if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
    throw new Error(`The port must be a number from 0 to 65535; got "${text}".`);
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\nUsage: npm start [-- --port NUMBER]`);
    process.exit(2);
  }
}

const wanted = wantedPort();
const { port, url } = await startServer({ page: await buildPage(), feed: serveShop, port: wanted });
if (wanted !== 0 && port !== wanted) console.log(`Port ${wanted} is not free, so this is on ${port}.`);
console.log(`Dashboard: ${url}`);
console.log(`Its feed of synthetic orders is ${url.replace('http', 'ws')}feed. Press Ctrl+C to stop.`);
