// WebKitGTK over WebDriver, since Playwright drives only its own build. Its pages have the calls that the tests share.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { eventually } from './checks.mjs';
import { findProgram } from './chromium.mjs';

const KEYS = { Home: '\uE011', Enter: '\uE007' };

function findMiniBrowser() {
  const folders = ['/usr/libexec', ...readdirSync('/usr/lib').map((name) => `/usr/lib/${name}`)];
  const versions = ['webkit2gtk-4.1', 'webkitgtk-6.0', 'webkit2gtk-4.0'];
  return folders.flatMap((folder) => versions.map((name) => `${folder}/${name}/MiniBrowser`)).find(existsSync);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `command(method, path, body)` acts on this page's window. */
function pageOf(command) {
  const errorListeners = [];
  let address;
  const run = async (source, ...args) => {
    const script = `const done = arguments[1];
      (async () => (${source})(...arguments[0]))().then(
        (value) => done({ value: JSON.stringify(value), errors: window.pageErrors?.splice(0) }),
        (error) => done({ failure: String(error) }))`;
    const { value, errors, failure } = await command('POST', '/execute/async', { script, args: [args] });
    for (const message of errors ?? []) for (const listener of errorListeners) listener({ message });
    if (failure) throw new Error(failure);
    return JSON.parse(value ?? 'null');
  };
  const navigate = async (path, body) => {
    await command('POST', path, body);
    await run(() => {
      window.pageErrors = [];
      addEventListener('error', ({ message }) => window.pageErrors.push(message));
      addEventListener('unhandledrejection', ({ reason }) => window.pageErrors.push(String(reason)));
    });
  };
  const $eval = (selector, read, argument) =>
    run(`(selector, argument) => (${read})(document.querySelector(selector), argument)`, selector, argument ?? null);
  return {
    $eval,
    evaluate: run,
    async evaluateHandle(make) {
      const index = await run(`() => (window.handles ??= []).push((${make})()) - 1`);
      return { jsonValue: () => run((index) => window.handles[index], index) };
    },
    goto: (url) => navigate('/url', { url: (address = url) }),
    reload: () => navigate('/refresh', {}),
    url: () => address,
    focus: (selector) => $eval(selector, (element) => element.focus()),
    keyboard: {
      press(key) {
        const actions = ['keyDown', 'keyUp'].map((type) => ({ type, value: KEYS[key] ?? key }));
        return command('POST', '/actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
      },
    },
    // With no window manager, every window counts as shown.
    bringToFront() {},
    close: () => command('DELETE', '/window'),
    on: (event, listener) => event === 'pageerror' && errorListeners.push(listener),
    // The session accepts every dialog.
    once() {},
  };
}

export async function launchWebKit() {
  const [driver, xvfb, binary] = [findProgram(['WebKitWebDriver']), findProgram(['Xvfb']), findMiniBrowser()];
  if (!driver || !xvfb || !binary) throw new Error("Install WebKitGTK's driver and Xvfb: webkit2gtk-driver and xvfb.");
  const screen = spawn(xvfb, ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [display] = await once(screen.stdout, 'data');
  const port = await freePort();
  // Under the C locale, `navigator.language` is no language.
  const env = { ...process.env, DISPLAY: `:${parseInt(display)}`, LANG: 'en_US.UTF-8', LC_ALL: '' };
  // With no GPU, compositing is many times slower than plain painting.
  env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';
  const server = spawn(driver, [`--port=${port}`], { env, stdio: 'ignore' });
  const stop = () => [server, screen].forEach((child) => child.kill());
  process.on('exit', stop);

  async function request(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${value.error}. ${value.message}`);
    return value;
  }
  await eventually(() => request('GET', '/status'));
  const alwaysMatch = {
    acceptInsecureCerts: true,
    unhandledPromptBehavior: 'accept',
    'webkitgtk:browserOptions': { binary, args: ['--automation'] },
  };
  const session = `/session/${(await request('POST', '/session', { capabilities: { alwaysMatch } })).sessionId}`;
  const first = await request('GET', `${session}/window`);

  let current = first;
  let queue = Promise.resolve();
  /** A session has one current window, so commands take turns. */
  const inWindow = (handle) => (method, path, body) => {
    const done = queue.then(async () => {
      if (current !== handle) await request('POST', `${session}/window`, { handle });
      current = handle;
      return request(method, session + path, body);
    });
    queue = done.catch(() => {});
    return done;
  };

  return {
    /** All share one storage, but each test's server has a port, and so an origin, of its own. */
    newProfile() {
      const handles = [];
      return {
        async newPage() {
          const { handle } = await inWindow(first)('POST', '/window/new', { type: 'window' });
          handles.push(handle);
          return pageOf(inWindow(handle));
        },
        async close() {
          const open = await inWindow(first)('GET', '/window/handles');
          for (const handle of handles) if (open.includes(handle)) await inWindow(handle)('DELETE', '/window');
        },
      };
    },
    close: () => request('DELETE', session).finally(stop),
  };
}
