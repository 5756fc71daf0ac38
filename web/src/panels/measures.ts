import { byId, element, setRows, setText } from '../dom';
import { formatCount, formatFigure, formatMoment, formatSpan } from '../format';
import { nameOf, showFilter } from '../names';
import type { LiveView, MeasuresView } from '../protocol';

const nameOfGroup = (key: string[]): string => key.map(nameOf).join(', ') || 'All';

function showAlert(alert: MeasuresView['alert']): void {
  byId('alert').hidden = !alert;
  if (!alert) return;
  const { when, over, firing, changes } = alert;
  setText('alert-when', when);
  setText('alert-over', over.replace(/m$/, 'min').replace(/\d+/, '$& '));
  setText('alert-state', firing > 1 ? `Firing for ${firing}` : firing ? 'Firing' : 'Quiet');
  byId('alert-state').dataset.tone = firing ? 'bad' : 'good';
  const body = byId<HTMLTableSectionElement>('alert-changes');
  setRows(
    body,
    changes.map(({ state, key, time }) => [nameOfGroup(key), state, formatMoment(time)]),
  );
  changes.forEach(({ state }, i) => body.rows[i].classList.toggle('firing', state === 'firing'));
}

/** The rows of the form's measures, and its alert. */
export function showMeasures({ source, measures: view, window: { where, duration } }: LiveView): void {
  byId('measures').hidden = !view;
  if (!view) return;
  const names = [view.dimensions.join(', '), ...view.measures];
  const head = byId('measure-names');
  if (head.textContent !== names.join('')) head.replaceChildren(...names.map((name) => element('th', '', name)));
  setText('measures-title', source.isShop ? 'Payments' : 'Your measures');
  setText('measures-note', `${view.rows.length > 0 ? 'Formulas over' : 'Nothing in'} the last ${formatSpan(duration)}`);
  showFilter('measures-filter', source, where);
  const body = byId<HTMLTableSectionElement>('measure-rows');
  setRows(
    body,
    view.rows.map(({ key, values }) => [
      nameOfGroup(key),
      ...values.map((value) => (Array.isArray(value) ? value.map(formatCount).join(' · ') : formatFigure(value))),
    ]),
  );
  view.rows.forEach(({ isFiring }, i) => body.rows[i].classList.toggle('firing', isFiring));
  showAlert(view.alert);
}
