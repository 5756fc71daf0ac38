/** Text that is equal for equal plain data. JSON alone would take NaN and the infinities for `null`. */
export function fingerprint(data: unknown): string {
  return JSON.stringify([data], (_, value: unknown) =>
    typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? [String(value)] : value,
  );
}
