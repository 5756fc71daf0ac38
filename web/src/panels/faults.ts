import { Chart } from '../chart';
import { byId, setFigure, setText } from '../dom';
import { formatCount, formatSum, formatValue } from '../format';
import { WINDOWS, type Fault, type LiveView, type ShopCommand } from '../protocol';
import { ceilingFor, tracePicture, undrawable } from '../trace-picture';

const LINES = [
  { name: 'plain', label: 'plain sum', colour: 'red', style: 'halo', format: formatSum },
  { name: 'ours', label: 'windrow', colour: 'accent', format: formatSum },
] as const;

const { duration } = WINDOWS[0];
/** Half a cent: the plain sum's ordinary rounding is far smaller. */
const TOLERANCE = 0.005;

/** What the figures show. The words follow from these alone, and never from which button was pressed. */
interface Facts {
  ours: number;
  plain: number;
  ceiling: number;
  isDown: boolean;
  /** Whether each happened within the window. */
  cameLate: boolean;
  reconnected: boolean;
}

function judge({
  ours,
  plain,
  ceiling,
  isDown,
  cameLate,
  reconnected,
}: Facts): [verdict: string, story: string, broken?: true] {
  const inWindow = 'the bad order is in the window';
  const stuck = 'stuck for good';
  if (Number.isNaN(ours)) return [inWindow, 'An order of NaN is in the window, so both sums are NaN until it leaves.'];
  if (Math.abs(ours) >= ceiling) {
    return Number.isNaN(plain)
      ? [
          stuck,
          'An order of 1e20 is in the window, and windrow shows it. The plain sum is still NaN from before.',
          true,
        ]
      : [inWindow, 'An order of 1e20 is in the window. Until it leaves, it swallows every other amount in both sums.'];
  }
  if (Number.isNaN(plain))
    return [stuck, 'The NaN is now over 5 s old. windrow is right again, but no subtraction undoes a NaN.', true];
  const error = Math.abs(plain - ours);
  if (error >= TOLERANCE) {
    const story = cameLate
      ? 'Some orders came too late for the window. windrow turns them away, and the plain sum counts them.'
      : `The 1e20 is now over 5 s old. windrow is right again. The plain sum rounded off the amounts beside it, and stays too ${plain > ours ? 'high' : 'low'}.`;
    return [`off by ${formatValue(error)}`, story, true];
  }
  if (isDown) return ['agrees', 'The connection is down, so both sums wait. The feed will resume where it stopped.'];
  if (reconnected)
    return ['agrees', 'The feed is back. It resumed where it stopped, and skipped the orders that came twice.'];
  return [
    'agrees',
    'The sums agree. A running sum subtracts each value as it leaves, so one bad value can spoil it. windrow never subtracts.',
  ];
}

/** Gives a function that says whether a count has risen within the window that ends at `end`. */
function riseWatcher(): (count: number, end: number) => boolean {
  let [before, roseAt] = [0, -Infinity];
  return (count, end) => {
    if (count > before) roseAt = end;
    before = count;
    return end - roseAt <= duration + 1000;
  };
}

/** The buttons that inject faults, and the two sums that take them. */
export function mountFaults(send: (command: ShopCommand) => void): (view: LiveView) => void {
  const chart = new Chart(byId('sums-chart'), LINES);
  const buttons = [...document.querySelectorAll<HTMLButtonElement>('[data-fault]')];
  for (const button of buttons) {
    const fault = button.dataset.fault as Fault;
    button.addEventListener('click', () => button.ariaDisabled === 'true' || send({ type: 'inject', fault }));
  }
  byId('repair').addEventListener('click', () => send({ type: 'repair' }));
  const [lateRose, reconnectsRose] = [riseWatcher(), riseWatcher()];

  return ({ sums, source }) => {
    byId('faults').hidden = !sums;
    if (!sums) return;
    const { columns, end, late, status, reconnects } = sums;
    const [ours, plain] = [columns.ours.at(-1) ?? 0, columns.plain.at(-1) ?? 0];
    const ceiling = ceilingFor(source);
    const isDown = status === 'reconnecting';
    const [cameLate, reconnected] = [lateRose(late, end), reconnectsRose(reconnects, end)];
    const [verdict, story, broken = false] = judge({ ours, plain, ceiling, isDown, cameLate, reconnected });
    setFigure(byId('sum-ours'), formatSum(ours));
    setFigure(byId('sum-plain'), formatSum(plain));
    setText('sum-verdict', verdict);
    setText('story', story);
    setText('sum-late', `${formatCount(late)} orders came too late`);
    byId('sum-ours').dataset.until = String(end);
    byId('faults').classList.toggle('broken', broken);
    // Not `disabled` or hidden, which would take the keyboard's focus off the button that was just pressed.
    for (const button of buttons) button.ariaDisabled = String(status !== 'open');
    byId('repair').ariaDisabled = String(!broken);

    const regions = LINES.toReversed().flatMap(({ name, colour }, stripe) =>
      undrawable(columns[name], ceiling).map((region) => ({ ...region, colour, stripe })),
    );
    chart.show(tracePicture(sums, [columns.plain, columns.ours], ceiling, regions));
  };
}
