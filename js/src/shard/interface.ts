// All that windrow/nats may use of the core, beyond the public API. It comes through the core's entry point, so that
// there is one module and one memory. Whatever crosses it is plain data or bytes, and means the same in any process.
import { divert } from './diversion.js';
import { blank, create, differenceFromStored, outlineOf, unguard } from './objects.js';
import { joinParts, partOf, standingOf } from './partial-answers.js';
import { addAbsence, advance, dropAhead, lowerEarliest, restart, write } from './writing.js';

export type { Cell, Diverted, Sink } from './diversion.js';
export type { Kind, Local, Outline, StoredObject } from './objects.js';
export type { Call, Part, Standing } from './partial-answers.js';
export type { Events } from './writing.js';

export const shardInterface = {
  // Making objects from options, and comparing those.
  ...{ create, blank, unguard, outlineOf, differenceFromStored },
  // A publisher's object parses, stamps and judges events, and hands them on.
  divert,
  // A shard's object takes them with no judging.
  ...{ write, dropAhead, advance, lowerEarliest, restart, addAbsence },
  // A question stops at each shard's aggregates, and the asker's object does the rest.
  ...{ standingOf, partOf, joinParts },
} as const;

export type ShardInterface = typeof shardInterface;
