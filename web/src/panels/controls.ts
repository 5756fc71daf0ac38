import { DEFAULT_RATE, MAX_RATE } from '../../shop/orders.mjs';
import { byId, onChoice, setText } from '../dom';
import { formatCount } from '../format';
import type { Command, Key, LiveView } from '../protocol';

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

/** The choice of product, window and rate. */
export function mountControls(send: (command: Command) => void): (view: LiveView) => void {
  const select = byId<HTMLSelectElement>('key');
  // An option's value is JSON, which keeps the key 7 apart from '7'.
  select.addEventListener('change', () => send({ type: 'choose', choice: { key: JSON.parse(select.value) as Key } }));
  onChoice('windows', (index) => send({ type: 'choose', choice: { window: Number(index) } }));
  mountRate(send);

  const options = new Map<Key, HTMLOptionElement>();
  return ({ keys, source }) => {
    const isShop = source.host === null;
    setText('key-label', isShop ? 'Product' : 'Key');
    setText(select.options[0], isShop ? 'All products' : 'All keys');
    byId('rate-control').hidden = !isShop;

    // Options come and go one at a time, so that an open list stays open.
    const present = new Set(keys);
    for (const [key, option] of options) {
      if (present.has(key) || option.selected) continue;
      option.remove();
      options.delete(key);
    }
    for (const key of keys.filter((each) => !options.has(each))) {
      const option = new Option(String(key), JSON.stringify(key));
      const next = [...select.options].find((other, i) => i > 0 && other.text.localeCompare(option.text) > 0);
      select.add(option, next);
      options.set(key, option);
    }
  };
}
