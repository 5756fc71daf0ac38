import { byId, element } from '../dom';
import type { WireView } from '../protocol';

type Box = HTMLInputElement | HTMLTextAreaElement;

/** A button for each field of the last record, which types it into the box that was last used. */
export function mountFields(): (view: WireView) => void {
  const list = byId('field-list');
  let box = byId<HTMLFormElement>('own-form').elements.namedItem('value') as Box;
  for (const taker of document.querySelectorAll<Box>('[data-takes]'))
    taker.addEventListener('focus', () => (box = taker));

  function type(path: string): void {
    const { takes } = box.dataset;
    if (takes === 'path') box.value = path;
    else if (takes === 'list') box.value = box.value.trim() ? `${box.value.trim().replace(/,$/, '')}, ${path}` : path;
    else {
      const inFormula = /^[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*$/.test(path) ? path : `field(${JSON.stringify(path)})`;
      box.setRangeText(inFormula, box.selectionStart ?? 0, box.selectionEnd ?? 0, 'end');
    }
    box.focus();
  }

  let source = '';
  return ({ fields, source: { title } }) => {
    // Records of several kinds come in turn, and a button must hold still to be pressed.
    if (title !== source) list.replaceChildren();
    source = title;
    const offered = [...list.children].map(({ textContent }) => textContent);
    for (const path of fields.filter((path) => !offered.includes(path)).slice(0, Math.max(0, 40 - offered.length))) {
      const button = Object.assign(element('button', '', path), { type: 'button', onclick: () => type(path) });
      list.append(button);
    }
    byId('fields').hidden = list.children.length === 0;
  };
}
