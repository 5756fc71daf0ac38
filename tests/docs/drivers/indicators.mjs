import { pathToFileURL } from 'node:url';
import { BollingerBands, EMA, MACD, RSI } from 'trading-signals';
import { seeded } from '../../js/support/random.cjs';

const { indicators } = await import(pathToFileURL(process.argv[2]));

const update = indicators();
const [ema, rsi, bands] = [new EMA(12), new RSI(14), new BollingerBands(20, 2)];
const macd = new MACD(new EMA(12), new EMA(26), new EMA(9));
const random = seeded(1);
const compared = {};

for (let candle = 0, price = 100; candle < 300; candle++) {
  for (let tick = 0, ticks = random.int(1, 5); tick < ticks; tick++) {
    price += random() - 0.5;
    const ours = update(price, tick === 0);
    const [theirEma, theirRsi, theirBands, theirMacd] = [ema, rsi, bands, macd].map((it) => it.update(price, tick > 0));
    const theirs = { ema: theirEma, rsi: theirRsi, ...theirBands, macd: theirMacd?.macd, signal: theirMacd?.signal };
    // trading-signals gives nothing until it has enough candles.
    for (const [name, expected] of Object.entries(theirs).filter(([, value]) => typeof value === 'number')) {
      const { ticks = 0, worst = 0 } = compared[name] ?? {};
      compared[name] = { ticks: ticks + 1, worst: Math.max(worst, Math.abs(ours[name] - expected)) };
    }
  }
}
console.log(JSON.stringify(compared));
