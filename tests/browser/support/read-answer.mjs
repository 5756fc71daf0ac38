import { numberIn } from './checks.mjs';

export async function readAnswer(page) {
  const { times, rows, exactness } = await page.$eval('#answer-rows', (body) => ({
    times: [...document.querySelectorAll('.ranges time')].map((time) => Date.parse(time.dateTime)),
    exactness: document.getElementById('exactness').textContent,
    rows: [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
  }));
  const stats = rows.map(([name, value, bounds]) => [
    name,
    { value: numberIn(value), bounds: bounds.split(' to ').map(numberIn) },
  ]);
  return { asked: times.slice(0, 2), covered: times.slice(2), exactness, ...Object.fromEntries(stats) };
}
