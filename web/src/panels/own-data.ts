import { byId, setText } from '../dom';
import { PRESETS } from '../presets';
import type { Command, OwnFeed } from '../protocol';

/** The form for a feed of the user's own. Nothing is connected to until it is submitted. */
export function mountOwnData(send: (command: Command) => void): void {
  const form = byId<HTMLFormElement>('own-form');
  const presets = byId<HTMLSelectElement>('preset');
  for (const name of Object.keys(PRESETS)) presets.add(new Option(name));

  presets.addEventListener('change', () => {
    const { value } = presets;
    form.reset();
    presets.value = value;
    for (const [name, text] of Object.entries(PRESETS[value] ?? {})) {
      (form.elements.namedItem(name) as HTMLInputElement).value = text;
    }
  });
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    setText('own-error', '');
    send({ type: 'own', feed: Object.fromEntries(new FormData(form)) as OwnFeed });
  });
}
