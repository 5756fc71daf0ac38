import { DEFAULT_RATE, MAX_RATE } from '../../shop/orders.mjs';
import { byId, onChoice, setText } from '../dom';
import { formatCount } from '../format';
import { labelsOf, nameOf } from '../names';
import { DIMENSIONS, type Command, type Dimension, type Key, type LiveView, type PastView } from '../protocol';

const RATES = [0, 10, 100, DEFAULT_RATE, 5000, 20_000, 50_000, 100_000, MAX_RATE];

function mountRate(send: (command: Command) => void): void {
  const slider = byId<HTMLInputElement>('rate');
  slider.max = String(RATES.length - 1);
  slider.valueAsNumber = RATES.indexOf(DEFAULT_RATE);
  const apply = (): void => {
    const rate = RATES[slider.valueAsNumber];
    slider.ariaValueText = rate === 0 ? 'paused' : `${formatCount(rate)} a second`;
    setText('rate-text', slider.ariaValueText);
    send({ type: 'rate', rate });
  };
  slider.addEventListener('input', apply);
  apply();
}

/** Options come and go one at a time, so that an open list stays open. */
function setOptions(select: HTMLSelectElement, keys: readonly Key[]): void {
  // An option's value is JSON, which keeps the key 7 apart from '7'.
  const wanted = new Map(keys.map((key) => [JSON.stringify(key), nameOf(key)]));
  for (const option of [...select.options].slice(1)) {
    if (!wanted.delete(option.value) && !option.selected) option.remove();
  }
  for (const [value, text] of wanted) {
    const next = [...select.options].find((other, i) => i > 0 && other.text.localeCompare(text) > 0);
    select.add(new Option(text, value), next);
  }
}

interface Controls {
  showLive(view: LiveView): void;
  showPast(view: PastView): void;
  clear(): void;
}

/** The choice of product, region, window and rate. */
export function mountControls(send: (command: Command) => void): Controls {
  const selects = { key: byId<HTMLSelectElement>('key'), group: byId<HTMLSelectElement>('group') };
  const chosen = (dimension: Dimension): Key | undefined =>
    (JSON.parse(selects[dimension].value) as Key | null) ?? undefined;
  for (const select of Object.values(selects)) {
    select.addEventListener('change', () =>
      send({ type: 'choose', choice: { where: { key: chosen('key'), group: chosen('group') } } }),
    );
  }
  onChoice('windows', (index) => send({ type: 'choose', choice: { window: Number(index) } }));
  onChoice('top-by', (by) => send({ type: 'choose', choice: { by: by as Dimension } }));
  mountRate(send);

  return {
    showLive({ source }) {
      const labels = labelsOf(source);
      for (const dimension of DIMENSIONS) {
        setText(`${dimension}-label`, labels[dimension]);
        setText(`by-${dimension}`, labels[dimension]);
        setText(selects[dimension].options[0], `All ${labels[dimension].toLowerCase()}s`);
      }
      byId('rate-control').hidden = !source.isShop;
      byId('group-control').hidden = byId('top-by').hidden = !source.hasGroup;
    },
    showPast({ keys }) {
      for (const dimension of DIMENSIONS) {
        const values = keys.map((key) => key[dimension]);
        setOptions(selects[dimension], values.some((value) => value !== '') ? values : []);
      }
    },
    clear() {
      for (const select of Object.values(selects)) select.selectedIndex = 0;
      byId<HTMLInputElement>('top-by-key').checked = true;
    },
  };
}
