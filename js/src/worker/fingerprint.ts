/** Text that is equal for equal data. JSON alone would take NaN and the infinities for `null`, and any Map for `{}`. */
export function fingerprint(data: unknown): string {
  return JSON.stringify([data], (_, value: unknown) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))
      ? [String(value)]
      : value;
  });
}
