import { DEFAULT_RATE, MAX_RATE } from '../../shop/orders.mjs';
import { byId, element, onChoice, setText } from '../dom';
import { formatCount } from '../format';
import { nameOf } from '../names';
import type { Choose, PastView, ShopCommand, WireView } from '../protocol';

const RATES = [0, 10, 100, DEFAULT_RATE, 5000, 20_000, 50_000, 100_000, MAX_RATE];

function mountRate(obey: (command: ShopCommand) => void): () => ShopCommand {
  const slider = byId<HTMLInputElement>('rate');
  slider.max = String(RATES.length - 1);
  slider.valueAsNumber = RATES.indexOf(DEFAULT_RATE);
  const command = () => ({ type: 'rate', rate: RATES[slider.valueAsNumber] }) as const;
  const apply = (): void => {
    const { rate } = command();
    slider.ariaValueText = rate === 0 ? 'paused' : `${formatCount(rate)} a second`;
    setText('rate-text', slider.ariaValueText);
    obey(command());
  };
  slider.addEventListener('input', apply);
  apply();
  return command;
}

/** Options come and go one at a time, so that an open list stays open. */
function setOptions(select: HTMLSelectElement, keys: readonly string[]): void {
  // An option's value is JSON, which keeps the key 'null' apart from All.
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
  showSource(view: WireView): void;
  showKeys(view: PastView): void;
  rate(): ShopCommand;
  clear(): void;
}

/** The choice of a value for each dimension, of the window and of the rate. */
export function mountControls(choose: Choose, obey: (command: ShopCommand) => void): Controls {
  let selects: HTMLSelectElement[] = [];
  let mounted = '';
  byId('filters').addEventListener('change', () => choose({ where: selects.map(({ value }) => JSON.parse(value)) }));
  onChoice('windows', (index) => choose({ window: Number(index) }));
  onChoice('top-by', (by) => choose({ by: Number(by) }));

  function mountDimensions({ dimensions }: WireView['source']): void {
    if (mounted === JSON.stringify(dimensions)) return;
    mounted = JSON.stringify(dimensions);
    selects = dimensions.map(({ plural }, i) =>
      Object.assign(element('select', '', new Option(`All ${plural}`, 'null')), {
        id: ['key', 'group'][i] ?? `group-${i}`,
      }),
    );
    const filters = selects.map((select, i) =>
      element('div', 'field', Object.assign(element('label', '', dimensions[i].label), { htmlFor: select.id }), select),
    );
    const rankings = dimensions.map(({ label }, i) => {
      const radio = Object.assign(element('input'), { type: 'radio', name: 'by', value: i, checked: i === 0 });
      return element('label', '', radio, element('span', '', label));
    });
    byId('filters').replaceChildren(...filters);
    byId('top-by').replaceChildren(...rankings);
    byId('top-by').hidden = dimensions.length < 2;
  }

  return {
    rate: mountRate(obey),
    showSource({ source }) {
      mountDimensions(source);
      byId('rate-control').hidden = !source.isShop;
    },
    showKeys({ source, keys }) {
      mountDimensions(source);
      selects.forEach((select, i) => setOptions(select, keys[i]?.some(Boolean) ? keys[i] : []));
    },
    clear() {
      mounted = '';
      choose({ where: [], by: 0 });
    },
  };
}
