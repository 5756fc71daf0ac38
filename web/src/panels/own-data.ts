import { byId, setText } from '../dom';
import { BLANK_FORM, parseAddress, trimmed, type OwnFeed } from '../feeds/form';
import { PRESETS } from '../feeds/presets';
import { OtherSource, type SavedFeed } from '../feeds/saved-feeds';
import { lacksToken, PLACEHOLDER, TokenHosts } from '../feeds/tokens';

interface Actions {
  connect(typed: OwnFeed, continues: boolean): Promise<void>;
  browse(feed: SavedFeed): Promise<void>;
  remove(feed: SavedFeed): Promise<void>;
}

/** The form for a feed of the user's own, and the list of saved ones. Only Connect and Open reach a server. */
export function mountOwnData(actions: Actions): (feeds: SavedFeed[]) => void {
  const form = byId<HTMLFormElement>('own-form');
  const presets = byId<HTMLSelectElement>('preset');
  const list = byId<HTMLSelectElement>('saved-feeds');
  const tokenHosts = new TokenHosts();
  let feeds: SavedFeed[] | undefined;
  const chosen = (): SavedFeed | undefined => feeds?.[list.selectedIndex];
  const typed = (): OwnFeed => ({ ...BLANK_FORM, ...Object.fromEntries(new FormData(form)) });

  function fill(fields: Partial<OwnFeed> = {}): void {
    form.reset();
    for (const [name, text] of Object.entries(fields)) {
      const field = form.elements.namedItem(name) as HTMLInputElement;
      if (field.type === 'checkbox') field.checked = text !== '';
      else field.value = text;
    }
  }

  function fillSaved(feed: SavedFeed | undefined): void {
    fill(feed?.form);
    if (feed?.form) tokenHosts.note(feed.form, parseAddress(feed.form.address).origin);
  }

  async function attempt(action: () => Promise<void>): Promise<void> {
    setText('own-error', '');
    const button = byId('continue');
    if (document.activeElement === button) form.querySelector<HTMLElement>('[type=submit]')?.focus();
    button.hidden = true;
    try {
      await action();
    } catch (error) {
      setText('own-error', (error as Error).message);
      button.hidden = !(error instanceof OtherSource);
    }
  }

  async function connect(continues = false): Promise<void> {
    const fields = trimmed(typed());
    const { origin } = parseAddress(fields.address);
    const safe = tokenHosts.withoutOthers(fields, origin);
    if (safe) {
      fill(safe);
      throw new Error(
        `The form had what may be another server's token, so it was not sent. Put this one's in place of ${PLACEHOLDER}.`,
      );
    }
    if (lacksToken(fields)) throw new Error(`Put your token in place of ${PLACEHOLDER}.`);
    tokenHosts.note(fields, origin);
    await actions.connect(typed(), continues);
  }

  async function open(feed: SavedFeed): Promise<void> {
    fillSaved(feed);
    if (feed.form && !lacksToken(feed.form)) return connect();
    await actions.browse(feed);
    if (feed.form)
      throw new Error(`What could be a token was not saved. To go on, put it in place of ${PLACEHOLDER} and connect.`);
  }

  for (const name of Object.keys(PRESETS)) presets.add(new Option(name));
  presets.addEventListener('change', () => {
    const { value } = presets;
    fill(PRESETS[value]);
    presets.value = value;
  });
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void attempt(connect);
  });
  byId('continue').addEventListener('click', () => attempt(() => connect(true)));
  list.addEventListener('change', () => fillSaved(chosen()));
  byId('open-feed').addEventListener('click', () => {
    const feed = chosen();
    if (feed) void attempt(() => open(feed));
  });
  byId('delete-feed').addEventListener('click', () => {
    const feed = chosen();
    if (feed && confirm(`Delete “${feed.name}” and its history from this browser?`))
      void attempt(() => actions.remove(feed));
  });

  return (latest) => {
    if (!feeds && JSON.stringify(typed()) === JSON.stringify(BLANK_FORM)) fillSaved(latest[0]);
    if (String(latest.map(({ name }) => name)) !== String(feeds?.map(({ name }) => name)))
      list.replaceChildren(...latest.map(({ name }) => new Option(name)));
    feeds = latest;
    if (latest.length === 0 && byId('saved-list').contains(document.activeElement)) presets.focus();
    byId('saved-list').hidden = latest.length === 0;
  };
}
