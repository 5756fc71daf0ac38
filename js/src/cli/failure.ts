import { show } from '../errors.js';
import { didYouMean } from '../input/suggest.js';

/** Ends the command with its message and status 1. */
export class Failure extends Error {}

/** The library's messages name its options, and the command's users know only the flags. */
const FLAGS = Object.entries({
  'Set timeUnit: ': 'Set --time-unit ',
  'set timeUnit: ': 'set --time-unit ',
  timeUnit: '--time-unit',
  timeZone: '--zone',
  dateOrder: '--date-order',
  orderBy: '--order',
});

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (error instanceof Failure) return message;
  return FLAGS.reduce((text, [option, flag]) => text.replaceAll(option, flag), message);
}

/** What the system said of a file, without its code and the call. */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: (.*?), \w+( '.*)?$/s, '$1');
}

const MOST_NAMES = 100;

export function unknownField(source: string, name: string, names: readonly string[]): string {
  const list = [...names.slice(0, MOST_NAMES).map(show), ...(names.length > MOST_NAMES ? ['and more'] : [])];
  return `${source} has no field ${show(name)}. It has ${list.join(', ') || 'none'}.${didYouMean(name, names)}`;
}
