import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from './files.mjs';

/** @param {number} pid */
function isRunning(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
  }
}

/** @param {string} lock */
function tryToTake(lock) {
  const claim = `${lock}.${process.pid}`;
  fs.writeFileSync(claim, String(process.pid));
  try {
    // Linking makes the lock appear with its holder already in it.
    fs.linkSync(claim, lock);
    return true;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
    const holder = readIfPresent(lock);
    if (holder && !isRunning(Number(holder))) fs.rmSync(lock, { force: true });
    return false;
  } finally {
    fs.rmSync(claim);
  }
}

/**
 * Does the work once no other process is working in the folder. A lock whose holder has died is taken over.
 * @param {string} folder
 * @param {() => void | Promise<void>} work
 */
export async function withLock(folder, work) {
  const lock = `${folder}.lock`;
  fs.mkdirSync(path.dirname(lock), { recursive: true });
  for (let tries = 0; !tryToTake(lock); tries++) {
    if (tries === 5) console.error(`Waiting for the process named in ${lock}`);
    await sleep(200);
  }
  try {
    await work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}
