import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome'];

/** Starts the browser named in CHROMIUM, or the first one on PATH. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? '').split(path.delimiter).flatMap((dir) => NAMES.map((n) => path.join(dir, n)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to the path of a Chromium-based browser.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
