// A canvas cannot use CSS variables, so the charts read them here. They are redrawn often enough to follow a change.
const colours = new Map<string, string>();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => colours.clear());

export function colour(name: string): string {
  let value = colours.get(name);
  if (!value) colours.set(name, (value = getComputedStyle(document.body).getPropertyValue(`--${name}`).trim()));
  return value;
}

/** The colours are six-digit hex, so two more digits are the opacity. */
export function tint(name: string, opacity: number): string {
  const alpha = Math.round(opacity * 255).toString(16);
  return colour(name) + alpha.padStart(2, '0');
}

export const canvasFont = (scale = 1): string => `${11 * scale}px ${colour('font')}`;
