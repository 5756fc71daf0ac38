// From JSON frames to an answer, beside JSON.parse and Maps. Runs in Node.js and in the browser.
import { Cube, KeyedWindow } from 'windrow';
import { ingester } from 'windrow/feed';
import { seeded } from '../../js/support/random.cjs';
import { checkAgreement, disposing, race } from '../harness/race.mjs';
import { atLeast } from '../harness/rows.mjs';
import { randomKeys, START } from './data.mjs';
import { ByHand, figuresOf, newCube, requests } from './records.mjs';

const RECORDS = 400_000;
const MINUTE = 60_000;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const asBytes = (text) => encoder.encode(text);
/** By way of bytes, to get the flat string that a socket gives. */
export const asText = (text) => decoder.decode(asBytes(text));

export function framesOf(records, size, spell = JSON.stringify, form = asBytes) {
  return Array.from({ length: records.length / size }, (_, i) => form(spell(records.slice(i * size, (i + 1) * size))));
}

export const feeding = (make, options, frames, answer) =>
  disposing(make, (target) => {
    const ingest = ingester({ ...options, into: target });
    for (let i = 0; i < frames.length; i++) ingest(frames[i]);
    return answer(target);
  });

const check = ({ ours, peer }) => checkAgreement(ours, peer);
const beside = (ours, run) => race({ ours, peer: { run } }, { units: RECORDS, check, rounds: 7 });

function trades(spell) {
  const random = seeded(1);
  return randomKeys(RECORDS, 100).map((symbol, i) => {
    const [price, size] = [100 + 10 * random(), random()];
    return spell({ id: 4e9 + i, symbol, price, size, time: START + 5 * i, isBuy: random() < 0.5 });
  });
}

/** By hand: for each symbol, the value traded in each minute. */
class Turnover {
  symbols = new Map();

  push(symbol, value, time) {
    let minutes = this.symbols.get(symbol);
    if (!minutes) this.symbols.set(symbol, (minutes = []));
    const index = Math.floor(time / MINUTE);
    if (minutes.at(-1)?.index !== index) minutes.push({ index, value: 0 });
    minutes.at(-1).value += value;
  }

  total() {
    return [[...this.symbols.values()].flat().reduce((sum, { value }) => sum + value, 0)];
  }
}

function oneTradeAFrame() {
  const binance = ({ id, symbol, price, size, time, isBuy }) => {
    return { e: 'trade', E: time, s: symbol, t: id, p: price.toFixed(8), q: size.toFixed(8), T: time, m: isBuy };
  };
  const frames = trades(binance).map((trade) => asText(JSON.stringify(trade)));
  const make = () => new KeyedWindow({ duration: '1h', step: MINUTE, stats: ['sumXY'] });
  const ours = feeding(make, { key: 's', value: 'p', y: 'q', time: 'T' }, frames, (window) => [window.readAll().sumXY]);
  return beside(ours, () => {
    const turnover = new Turnover();
    for (const frame of frames) {
      const { s, p, q, T } = JSON.parse(frame);
      turnover.push(s, p * q, T);
    }
    return turnover.total();
  });
}

/** Wrapped, with ISO times, a filter, and ids that `idOf` spells. */
function wrappedTrades(idOf) {
  const records = trades(({ id, symbol, price, size, time, isBuy }) => {
    const [side, at] = [isBuy ? 'buy' : 'sell', new Date(time).toISOString()];
    return { symbol, side, price: Number(price.toFixed(2)), qty: Number(size.toFixed(5)), id: idOf(id), at };
  });
  const frames = framesOf(records, 10, (data) => JSON.stringify({ channel: 'trade', data }), asText);
  const measures = { value: 'sum(price * qty)' };
  const make = () => new Cube({ time: 'at', dimensions: ['symbol'], duration: '1h', step: MINUTE, measures });
  const ours = feeding(make, { records: 'data', id: 'id', filter: 'qty > 0' }, frames, (cube) => [cube.total().value]);
  return beside(ours, () => {
    const [turnover, ids] = [new Turnover(), new Set()];
    for (const frame of frames) {
      for (const { symbol, price, qty, id, at } of JSON.parse(frame).data) {
        if (qty > 0 && ids.size < ids.add(id).size) turnover.push(symbol, price * qty, Date.parse(at));
      }
    }
    return turnover.total();
  });
}

/** A millisecond apart. */
export const liveRequests = (length) => requests(25, length).map((row, i) => ({ ...row, ts: START + i }));

function hundredAFrame(change = (row) => row, spell = JSON.stringify) {
  const frames = framesOf(liveRequests(RECORDS).map(change), 100, spell);
  const ours = feeding(newCube, {}, frames, (cube) => figuresOf(cube.total()));
  return beside(ours, () => {
    const maps = new ByHand();
    for (const frame of frames) for (const row of JSON.parse(decoder.decode(frame))) maps.push(row);
    return figuresOf(maps.total());
  });
}

function inChangingOrder() {
  const random = seeded(5);
  return hundredAFrame((row) => Object.fromEntries(random.shuffled(Object.entries(row))));
}

const withEscapes = (row) => ({ ...row, route: `/caf\u00e9/${row.route}`, agent: 'a "quoted" name' });
const asPhpWrites = (rows) => JSON.stringify(rows).replaceAll('/', '\\/').replaceAll('\u00e9', '\\u00e9');
const withOwnName = (row, i) => ({ ...row, spans: { [`span-${i}`]: 1 } });
const uuidOf = (id) => `00000000-0000-4000-8000-${String(id).padStart(12, '0')}`;

export const FRAME_WORK = [
  { name: 'frames of one trade', target: atLeast(2, 3.5), charted: true, race: oneTradeAFrame },
  { name: 'frames of 100 records', target: atLeast(1.6, 3), charted: true, race: () => hundredAFrame() },
  { name: 'frames of 100, fields in changing order', race: inChangingOrder },
  { name: 'frames of 100, with escapes', race: () => hundredAFrame(withEscapes, asPhpWrites) },
  { name: 'frames of 100, names that never repeat', race: () => hundredAFrame(withOwnName) },
  { name: 'frames of 10 trades, ISO times, filter, ids', race: () => wrappedTrades(Number) },
  { name: 'frames of 10 trades, likewise with UUIDs', race: () => wrappedTrades(uuidOf) },
];
