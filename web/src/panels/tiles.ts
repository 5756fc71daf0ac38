import { Chart, type Line, type Region } from '../chart';
import { byId, element, setFigure, setText } from '../dom';
import { formatCount, formatRate, formatSpan, formatSum, formatValue } from '../format';
import type { LiveStat, LiveView } from '../protocol';
import { ceilingFor, positionIn, tracePicture, undrawable } from '../trace-picture';

type Latest = (stat: LiveStat) => number | null;

interface Tile {
  id: string;
  /** On its checkbox. */
  name: string;
  shown: boolean;
  /** For the shop, then for other feeds. */
  titles: readonly [string, string];
  /** The first is the tile's figure. */
  lines: (Line & { stat: LiveStat })[];
  note(latest: Latest, view: LiveView): string;
  /** Whether it grows with the time that the window covers. */
  grows?: true;
}

const TILES: Tile[] = [
  {
    id: 'rate',
    name: 'Rate',
    shown: true,
    titles: ['Orders a second', 'Events a second'],
    lines: [{ stat: 'rate', label: 'rate', colour: 'blue', style: 'area', format: formatRate }],
    note(latest, { window: { start, end, duration } }) {
      const filled = end > start ? Math.min(duration, end - start) : duration;
      return `${formatCount(latest('count'))} in ${formatSpan(filled)}${filled < duration ? ' so far' : ''}`;
    },
  },
  {
    id: 'mean',
    name: 'Mean',
    shown: true,
    titles: ['Mean order value', 'Mean value'],
    lines: [
      { stat: 'mean', label: 'mean', colour: 'accent' },
      { stat: 'max', label: 'max', colour: 'accent', style: 'edge' },
      { stat: 'min', label: 'min', colour: 'accent', style: 'edge' },
    ],
    note: (latest) => `min ${formatValue(latest('min'))} · max ${formatValue(latest('max'))}`,
  },
  {
    id: 'quantiles',
    name: 'p50, p99',
    shown: true,
    titles: ['Lower median (p50)', 'Lower median (p50)'],
    lines: [
      { stat: 'p50', label: 'p50', colour: 'violet' },
      { stat: 'p99', label: 'p99', colour: 'violet', style: 'dashed' },
    ],
    note: (latest, { source }) =>
      `p99 ${formatValue(latest('p99'))} · within ${source.accuracy * 100}% of the lower quantile`,
  },
  {
    id: 'distinct',
    name: 'Distinct',
    shown: true,
    titles: ['Distinct customers', 'Distinct items'],
    lines: [{ stat: 'distinct', label: 'distinct', colour: 'amber', style: 'area', format: formatCount }],
    note: (_, { source }) => (source.hasDistinct ? 'an estimate, usually within 2%' : 'no Distinct field is set'),
    grows: true,
  },
  {
    id: 'sum',
    name: 'Sum',
    shown: false,
    titles: ['Revenue', 'Sum'],
    lines: [{ stat: 'sum', label: 'sum', colour: 'accent', style: 'area', format: formatSum }],
    note: (latest, { source }) => `of ${formatCount(latest('count'))} ${source.isShop ? 'orders' : 'values'}`,
    grows: true,
  },
  {
    id: 'std',
    name: 'Std',
    shown: false,
    titles: ['Standard deviation', 'Standard deviation'],
    lines: [{ stat: 'std', label: 'std', colour: 'blue' }],
    note: () => 'how far values usually lie from the mean',
  },
];

/** A rate over less time than this is mostly the accident of where its first step began. */
const STEADY = 5000;

function mount({ id, name, shown, titles, lines, note, grows }: Tile): (view: LiveView) => void {
  const [title, figure, detail] = [element('h2'), element('p', 'figure'), element('p', 'note')];
  const plot = element('div', 'chart');
  const card = element('section', 'card tile', title, figure, detail, plot);
  card.id = `tile-${id}`;
  card.hidden = !shown;
  plot.role = 'img';
  plot.ariaLabel = `Chart of ${lines.map(({ label }) => label).join(', ')}`;
  byId('tiles').append(card);
  const chart = new Chart(plot, lines);

  const checkbox = Object.assign(element('input'), { type: 'checkbox', autocomplete: 'off', checked: shown });
  checkbox.addEventListener('change', () => (card.hidden = !checkbox.checked));
  byId('statistics').append(element('label', '', checkbox, element('span', '', name)));

  const [{ stat, format = formatValue }] = lines;
  return (view) => {
    if (card.hidden) return;
    const { source, window } = view;
    const { start, end, step, duration } = window;
    const latest: Latest = (stat) => window.columns[stat].at(-1) ?? null;
    const isUnset = stat === 'distinct' && !source.hasDistinct;
    setText(title, titles[source.isShop ? 0 : 1]);
    setFigure(figure, isUnset ? formatValue(null) : format(latest(stat)));
    setText(detail, note(latest, view));

    const firstDrawn = start + (stat === 'rate' ? STEADY : step / 2);
    const columns = lines.map((line) =>
      window.columns[line.stat].map((value, i, { length }) =>
        end - (length - 1 - i) * step >= firstDrawn && !isUnset ? value : null,
      ),
    );
    const ceiling = ceilingFor(source);
    const regions: Region[] = undrawable(columns[0], ceiling).map((region) => ({ ...region, colour: 'red' }));
    if (grows && !isUnset) {
      regions.push({
        from: positionIn(window, start),
        to: positionIn(window, start + duration),
        label: 'filling',
        colour: 'muted',
      });
    }
    chart.show(tracePicture(window, columns, ceiling, regions));
  };
}

/** A figure and a live chart for each statistic, with the checkboxes that choose them. */
export function mountTiles(): (view: LiveView) => void {
  const tiles = TILES.map(mount);
  return (view) => {
    byId('tiles').dataset.until = String(view.window.end);
    for (const show of tiles) show(view);
  };
}
