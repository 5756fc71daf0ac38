#!/usr/bin/env node
import { HELP, parseArguments } from './arguments.js';
import { messageOf } from './failure.js';
import { listFields } from './fields.js';
import { print } from './report.js';
import { run } from './run.js';
import { safe } from './terminal.js';
import { STANDARD_INPUT } from './text.js';

/** As shells report a program that a signal ended. */
const STATUS_OF_SIGNAL = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

const stop = new AbortController();

async function main(words: string[]): Promise<void> {
  const args = parseArguments(words);
  const sources = args.sources.length > 0 || process.stdin.isTTY ? args.sources : [STANDARD_INPUT];
  if (args.help || (sources.length === 0 && !args.save)) return print([HELP.trimEnd()]);
  if (args.asksNothing) return print(await listFields(sources[0], args, words, stop.signal));
  for (const [name, status] of Object.entries(STATUS_OF_SIGNAL)) {
    // A second one ends the process at once.
    process.once(name, () => {
      if (!args.follow) process.exitCode = status;
      stop.abort();
    });
  }
  await run(args, sources, stop);
}

function fail(error: unknown): void {
  process.stderr.write(`windrow: ${safe(messageOf(error))}\n`);
  process.exitCode = 1;
  stop.abort();
}

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? stop.abort() : fail(error)));
process.stderr.on('error', () => {});
await main(process.argv.slice(2)).catch(fail);
