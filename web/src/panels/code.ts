import { element } from '../dom';
import { SNIPPETS } from '../snippets';

/** Puts a button that shows a panel's few lines of windrow in each place that is marked for one. */
export function mountCode(): void {
  for (const place of document.querySelectorAll<HTMLElement>('[data-code]')) {
    const { about, code } = SNIPPETS[place.dataset.code as keyof typeof SNIPPETS];
    const button = element('button', 'link', `The code for ${about}`);
    const listing = element('pre', '', code);
    const show = (isShown: boolean): void => {
      button.ariaExpanded = String(isShown);
      listing.hidden = !isShown;
    };
    button.addEventListener('click', () => show(button.ariaExpanded !== 'true'));
    show(false);
    place.append(button, listing);
  }
}
