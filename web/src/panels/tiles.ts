import { Chart, type Line } from '../chart';
import { byId, element, setText } from '../dom';
import { formatCount, formatRate, formatSpan, formatValue } from '../format';
import type { LiveStat, LiveView } from '../protocol';
import { ceilingFor, tracePicture, undrawable } from '../trace-picture';

interface Tile {
  id: string;
  /** On its checkbox. */
  name: string;
  shown: boolean;
  /** For the shop, then for other feeds. */
  titles: readonly [string, string];
  /** The first is the tile's figure. */
  lines: (Line & { stat: LiveStat })[];
  note(view: LiveView): string;
}

const TILES: Tile[] = [
  {
    id: 'rate',
    name: 'Rate',
    shown: true,
    titles: ['Orders a second', 'Events a second'],
    lines: [{ stat: 'rate', label: 'rate', colour: 'blue', style: 'area', format: formatRate }],
    note: ({ window: { latest, filled, duration } }) =>
      `${formatCount(latest.count)} in ${formatSpan(filled)}${filled < duration ? ', still filling' : ''}`,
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
    note: ({ window: { latest } }) => `min ${formatValue(latest.min)} · max ${formatValue(latest.max)}`,
  },
  {
    id: 'quantiles',
    name: 'p50, p99',
    shown: true,
    titles: ['Median (p50)', 'Median (p50)'],
    lines: [
      { stat: 'approxP50', label: 'p50', colour: 'violet' },
      { stat: 'approxP99', label: 'p99', colour: 'violet', style: 'dashed' },
    ],
    note: ({ window, source }) => `p99 ${formatValue(window.latest.approxP99)} · within ${source.accuracy * 100}%`,
  },
  {
    id: 'distinct',
    name: 'Distinct',
    shown: true,
    titles: ['Distinct customers', 'Distinct items'],
    lines: [{ stat: 'approxDistinct', label: 'distinct', colour: 'amber', style: 'area', format: formatCount }],
    note: ({ source }) => (source.hasDistinct ? 'estimated by HyperLogLog' : 'no Distinct field is set'),
  },
  {
    id: 'sum',
    name: 'Sum',
    shown: false,
    titles: ['Revenue', 'Sum'],
    lines: [{ stat: 'sum', label: 'sum', colour: 'accent', style: 'area' }],
    note: () => 'compensated',
  },
  {
    id: 'std',
    name: 'Std',
    shown: false,
    titles: ['Standard deviation', 'Standard deviation'],
    lines: [{ stat: 'std', label: 'std', colour: 'blue' }],
    note: () => 'of the sample',
  },
];

function mount({ id, name, shown, titles, lines, note }: Tile): (view: LiveView) => void {
  const [title, figure, detail] = [element('h2'), element('p', 'figure'), element('p', 'note')];
  const plot = element('div', 'chart');
  const card = element('section', 'card tile', title, figure, detail, plot);
  card.id = `tile-${id}`;
  card.hidden = !shown;
  plot.role = 'img';
  plot.ariaLabel = `Chart of ${lines.map(({ label }) => label).join(', ')}`;
  byId('tiles').append(card);
  const chart = new Chart(plot, lines);

  const checkbox = Object.assign(element('input'), { type: 'checkbox', checked: shown });
  checkbox.addEventListener('change', () => (card.hidden = !checkbox.checked));
  byId('statistics').append(element('label', '', checkbox, element('span', '', name)));

  const [{ stat, format = formatValue }] = lines;
  const stats = lines.map((line) => line.stat);
  return (view) => {
    if (card.hidden) return;
    const { source, window } = view;
    const value = window.latest[stat] ?? null;
    const ceiling = ceilingFor(source);
    setText(title, titles[source.host === null ? 0 : 1]);
    setText(figure, stat === 'approxDistinct' && !source.hasDistinct ? formatValue(null) : format(value));
    setText(detail, note(view));
    const regions = undrawable(window.columns[stat], ceiling).map((region) => ({ ...region, colour: 'red' }));
    chart.show(tracePicture(window, stats, ceiling, regions));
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
