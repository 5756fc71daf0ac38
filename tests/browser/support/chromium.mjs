import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome'];

/** The first of these programs that is on PATH. */
export function findProgram(names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.flatMap((folder) => names.map((name) => path.join(folder, name))).find(existsSync);
}

/** Starts the browser named in CHROMIUM, or the first one on PATH. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? findProgram(NAMES);
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to the path of a Chromium-based browser.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
