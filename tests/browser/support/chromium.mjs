import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome'];

/** This list replaces Playwright's own, so it has what matters of that. */
const DISABLED_FEATURES = [
  // The address bar's popups are pages, which each new context would load.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup'],
  // These call on outside services.
  ...[
    'AimEnabled',
    'LensOverlay',
    'MediaRouter',
    'NetworkTimeServiceQuerying',
    'OptimizationHints',
    'PreconnectToSearch',
  ],
  // These get in the way of a driver.
  ...['AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose', 'HttpsUpgrades', 'PaintHolding'],
];

/** The first of these programs that is on PATH. */
export function findProgram(names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.flatMap((folder) => names.map((name) => path.join(folder, name))).find(existsSync);
}

/** Starts the browser named in CHROMIUM, or the first one on PATH. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? findProgram(NAMES);
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to the path of a Chromium-based browser.');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', `--disable-features=${DISABLED_FEATURES}`],
  });
}
