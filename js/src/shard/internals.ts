import { join, native, receiveNumbers, receivePieces, withCopyInModule } from '../engine/module.js';
import { queryEach } from '../history/answers.js';
import { Moment } from '../history/calls.js';
import { rangeOf } from '../history/range.js';
import { seriesPlanOf } from '../history/series-options.js';
import { differenceFromStored } from '../options/compare.js';
import { slotsEmptyBy, writeBatch } from '../stream/batch-writer.js';
import { shapeFor, statsToRankBy } from '../stream/chosen.js';
import { selectGroups, Selection, selectTogether } from '../stream/selection.js';
import { NO_Y } from '../stream/writer.js';
import { askNumbers, forEachAnswer, parseQuestion } from '../window/questions.js';

/** What windrow/nats needs of the core's own copy of the code, since it reaches the module. */
export const internals = {
  ...{ join, native, receiveNumbers, receivePieces, withCopyInModule },
  ...{ slotsEmptyBy, writeBatch },
  ...{ selectGroups, Selection, selectTogether, shapeFor, statsToRankBy },
  ...{ askNumbers, forEachAnswer, parseQuestion },
  ...{ Moment, queryEach, rangeOf, seriesPlanOf },
  differenceFromStored,
  NO_Y,
} as const;

export type Internals = typeof internals;
