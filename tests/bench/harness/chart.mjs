import { rounded } from './rows.mjs';

const WIDTH = 820;
const LEFT = 340;
const RIGHT = WIDTH - 60;
const TOP = 52;
const ROW = 26;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500];

const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328; dominant-baseline: middle }
  .page { fill: #fff } .grid { stroke: #d0d7de }
  .faster { fill: #54aeff } .slower { fill: #fb8f44 }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .page { fill: #0d1117 } .grid { stroke: #30363d }
    .faster { fill: #1f6feb } .slower { fill: #bd561d }
  }`;

/**
 * An SVG bar for each row, from 1× to its figure on a logarithmic scale.
 * @param {import('./report.mjs').MeasuredRow[]} rows
 */
export function speedupChart(rows) {
  const spanned = rows.flatMap((row) => [1, row.figure]);
  const low = TICKS.findLast((tick) => tick <= Math.min(...spanned)) ?? TICKS[0];
  const high = TICKS.find((tick) => tick >= Math.max(...spanned)) ?? TICKS.at(-1);
  const x = (ratio) => Math.round(LEFT + ((RIGHT - LEFT) * Math.log(ratio / low)) / Math.log(high / low));
  const bottom = TOP + rows.length * ROW;
  const title = 'Times faster than the peer (logarithmic scale)';

  const grid = TICKS.filter((tick) => tick >= low && tick <= high).flatMap((tick) => [
    `<path class="grid" d="M${x(tick)} ${TOP - 6}V${bottom}"/>`,
    `<text x="${x(tick)}" y="${bottom + 14}" text-anchor="middle">${tick}×</text>`,
  ]);
  const bars = rows.flatMap(({ name, figure }, i) => {
    const y = TOP + i * ROW;
    const [from, to] = [x(Math.min(1, figure)), x(Math.max(1, figure))];
    return [
      `<text x="${LEFT - 12}" y="${y + 10}" text-anchor="end">${name}</text>`,
      `<rect class="${figure < 1 ? 'slower' : 'faster'}" x="${from}" y="${y + 2}" width="${to - from}" height="16"/>`,
      `<text x="${to + 6}" y="${y + 10}">${rounded(figure)}×</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 34}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}\n</style>`,
    '<rect class="page" width="100%" height="100%"/>',
    `<text x="${WIDTH / 2}" y="22" text-anchor="middle" font-weight="600">${title}</text>`,
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
