/** Where windrow/nats finds the core's `ShardInterface`, on `restore`. It is not public API. */
export const SHARDS: unique symbol = Symbol.for('windrow.shards');
