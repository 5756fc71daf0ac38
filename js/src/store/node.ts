// The entry point for Node.js, Deno and Bun, where a name is a file's.
import { inFile } from './file.js';
import { forgetIn, keepIn } from './keeper.js';

export const keep = (name: unknown, options: unknown, ...extra: []): Promise<unknown> =>
  keepIn(inFile, name, options, extra);
export const forget = (name: unknown, ...extra: []): Promise<void> => forgetIn(inFile, name, extra);
