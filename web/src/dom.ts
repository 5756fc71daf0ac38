// All text reaches the page through these or through text nodes, never as markup.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as T;
}

/** Leaves equal text alone, which keeps the user's selection and spares screen readers. */
export function setText(target: string | Element, text: string): void {
  const node = typeof target === 'string' ? byId(target) : target;
  if (node.textContent !== text) node.textContent = text;
}

/** The style sheet shrinks a long figure to fit. */
export function setFigure(target: HTMLElement, text: string): void {
  setText(target, text);
  target.style.setProperty('--length', String(text.length));
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Fills a table body, reusing its rows. */
export function setRows(body: HTMLTableSectionElement, rows: readonly (readonly string[])[]): void {
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach((cells, i) => {
    const row = body.rows[i] ?? body.insertRow();
    while (row.cells.length > cells.length) row.deleteCell(-1);
    cells.forEach((text, j) => setText(row.cells[j] ?? row.insertCell(), text));
  });
}

/** Calls back with the value of the radio button that was chosen in a group. */
export function onChoice(id: string, listener: (value: string) => void): void {
  byId(id).addEventListener('change', (event) => listener((event.target as HTMLInputElement).value));
}
