import { byId, setText } from '../dom';
import { PRESETS } from '../presets';
import type { Command, OwnFeed, SavedFeed } from '../protocol';

/** The form for a feed of the user's own, and the list of saved ones. Only Connect and Open reach a server. */
export function mountOwnData(send: (command: Command) => void): (feeds: SavedFeed[]) => void {
  const form = byId<HTMLFormElement>('own-form');
  const presets = byId<HTMLSelectElement>('preset');
  const list = byId<HTMLSelectElement>('saved-feeds');
  let feeds: SavedFeed[] | undefined;
  const chosen = (): SavedFeed | undefined => feeds?.[list.selectedIndex];

  const fill = (fields: Partial<OwnFeed> = {}): void => {
    form.reset();
    for (const [name, text] of Object.entries(fields)) (form.elements.namedItem(name) as HTMLInputElement).value = text;
  };
  const request = (command: Command): void => {
    setText('own-error', '');
    send(command);
  };

  for (const name of Object.keys(PRESETS)) presets.add(new Option(name));
  presets.addEventListener('change', () => {
    const { value } = presets;
    fill(PRESETS[value]);
    presets.value = value;
  });
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    request({ type: 'own', feed: Object.fromEntries(new FormData(form)) as OwnFeed });
  });
  list.addEventListener('change', () => fill(chosen()?.form));
  byId('open-feed').addEventListener('click', () => {
    const feed = chosen();
    fill(feed?.form);
    if (feed) request(feed.form ? { type: 'own', feed: feed.form } : { type: 'browse', feed });
  });
  byId('delete-feed').addEventListener('click', () => {
    const feed = chosen();
    if (feed && confirm(`Delete “${feed.name}” and its history from this browser?`)) request({ type: 'delete', feed });
  });

  return (latest) => {
    const isUntouched = !feeds && [...new FormData(form)].every(([name, text]) => name === 'timeUnit' || text === '');
    if (isUntouched) fill(latest[0]?.form);
    if (JSON.stringify(latest) !== JSON.stringify(feeds))
      list.replaceChildren(...latest.map(({ name }) => new Option(name)));
    feeds = latest;
    if (latest.length === 0 && byId('saved-list').contains(document.activeElement)) presets.focus();
    byId('saved-list').hidden = latest.length === 0;
  };
}
