import { LATE_BURSTS } from '../../shop/orders.mjs';
import { Chart } from '../chart';
import { byId, setText } from '../dom';
import { formatCount, formatSpan, formatValue } from '../format';
import type { Command, Fault, LiveView, SumsView } from '../protocol';
import { ceilingFor, tracePicture, undrawable } from '../trace-picture';

const LINES = [
  { name: 'plain', label: 'plain sum', colour: 'red', style: 'halo' },
  { name: 'ours', label: 'windrow', colour: 'accent' },
] as const;

const [soon, tooLate] = LATE_BURSTS.map(({ orders, delay }) => `${orders} orders came ${formatSpan(delay)} late`);

const STORIES: Record<Fault, string> = {
  nan: 'One order was NaN. Both sums are NaN for 5 s. Then it leaves the window, and only windrow comes back.',
  spike: 'One order was 1e20. For 5 s it swallows every other amount. The plain sum never gets them back.',
  late: `${soon}, and take their place by time. ${tooLate}: windrow turns them away, and the plain sum counts them.`,
  drop: 'The server hung up. The feed reconnects, resumes where it stopped and skips the orders that come twice.',
};

/** Half a cent: the plain sum's ordinary rounding is far smaller. */
const TOLERANCE = 0.005;

function verdict(ours: number, plain: number, ceiling: number): { text: string; broken: boolean } {
  if (!(Math.abs(ours) < ceiling)) return { text: 'the bad order is in the window', broken: false };
  if (Number.isNaN(plain)) return { text: 'stuck for good', broken: true };
  const error = Math.abs(plain - ours);
  return error < TOLERANCE ? { text: 'agrees', broken: false } : { text: `off by ${formatValue(error)}`, broken: true };
}

function showFigures({ columns, end, step, late }: SumsView, ceiling: number): void {
  const index = columns.ours.findLastIndex((value) => value !== null);
  const [ours, plain] = [columns.ours[index] ?? 0, columns.plain[index] ?? 0];
  const { text, broken } = verdict(ours, plain, ceiling);
  setText('sum-ours', formatValue(ours));
  setText('sum-plain', formatValue(plain));
  setText('sum-verdict', text);
  setText('sum-late', `${formatCount(late)} orders came too late`);
  byId('sum-ours').dataset.until = String(end - (columns.ours.length - 1 - index) * step);
  byId('faults').classList.toggle('broken', broken);
}

/** The buttons that inject faults, and the two sums that take them. */
export function mountFaults(send: (command: Command) => void): (view: LiveView) => void {
  const chart = new Chart(byId('sums-chart'), LINES);
  const buttons = [...document.querySelectorAll<HTMLButtonElement>('[data-fault]')];
  for (const button of buttons) {
    const fault = button.dataset.fault as Fault;
    button.addEventListener('click', () => {
      if (button.ariaDisabled === 'true') return;
      send({ type: 'inject', fault });
      setText('story', STORIES[fault]);
    });
  }
  byId('repair').addEventListener('click', () => {
    send({ type: 'repair' });
    setText('story', 'The plain sum was added up again from every order in the window.');
  });

  return ({ sums, source, feed }) => {
    byId('faults').hidden = !sums;
    if (!sums) return;
    // Not `disabled`, which would take the keyboard's focus off the button that dropped the connection.
    for (const button of buttons) button.ariaDisabled = String(feed.status !== 'open');
    const ceiling = ceilingFor(source);
    const regions = LINES.toReversed().flatMap(({ name, colour }, stripe) =>
      undrawable(sums.columns[name], ceiling).map((region) => ({ ...region, colour, stripe })),
    );
    showFigures(sums, ceiling);
    chart.show(tracePicture(sums, ['plain', 'ours'], ceiling, regions));
  };
}
