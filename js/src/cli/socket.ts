import { Failure, messageOf } from './failure.js';
import { JsonReader } from './json.js';
import type { Reading } from './source.js';

/** Reads each message as JSON, and reconnects, until it is stopped. */
export async function readSocket(
  address: string,
  { sink, json, signal }: Reading,
  subscribe?: string[],
): Promise<void> {
  const { connect } = await import('../feed/node.js');
  if (signal.aborted) return;
  if (!URL.canParse(address)) throw new Failure('An address is written like ws://localhost:8080/path.');
  // The rest of an address may be a token.
  const { origin } = new URL(address);
  const reader = new JsonReader(origin, '', json, sink);
  let count = 0;
  return new Promise((resolve, reject) => {
    const feed = connect(address, {
      into: { push() {} },
      subscribe,
      parse(data) {
        const text = (typeof data === 'string' ? data : Buffer.from(data).toString()).trim();
        const line = ++count;
        try {
          reader.read({ text: /\}\s*\n\{/.test(text) ? text : text.replaceAll(/[\r\n]/g, ' '), lineOf: () => line });
        } catch (error) {
          feed.close();
          reject(error as Error);
        }
      },
      onError: (error) => sink.note(`${origin}: ${messageOf(error)}`),
    });
    signal.addEventListener('abort', () => resolve(feed.close()));
  });
}
