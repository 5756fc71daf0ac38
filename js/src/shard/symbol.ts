/** Where windrow/nats finds the core's `Internals`, on `restore`. It is not public API. */
export const INTERNALS: unique symbol = Symbol.for('windrow.internals');
