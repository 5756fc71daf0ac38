/** The `code` on every error that windrow throws. */
export type ErrorCode =
  | 'WINDROW_INVALID_VALUE'
  | 'WINDROW_INVALID_TIME'
  | 'WINDROW_INVALID_DURATION'
  | 'WINDROW_INVALID_KEY'
  | 'WINDROW_INVALID_ARGUMENT'
  | 'WINDROW_INVALID_OPTION'
  | 'WINDROW_INVALID_FRAME'
  | 'WINDROW_UNKNOWN_OPTION'
  | 'WINDROW_UNKNOWN_STAT'
  | 'WINDROW_TIME_UNIT'
  | 'WINDROW_OPTIONS_DIFFER'
  | 'WINDROW_INEXACT'
  | 'WINDROW_LIMIT'
  | 'WINDROW_OUT_OF_MEMORY'
  | 'WINDROW_DISPOSED'
  | 'WINDROW_BAD_SNAPSHOT'
  | 'WINDROW_SNAPSHOT_VERSION'
  | 'WINDROW_CONNECTION'
  | 'WINDROW_SHARD_MISSING'
  | 'WINDROW_STREAM_GAP'
  | 'WINDROW_LISTENER'
  | 'WINDROW_STORAGE'
  | 'WINDROW_WORKER'
  | 'WINDROW_INTERNAL'
  | 'WINDROW_UNSUPPORTED';

export type WindrowError = Error & { code: ErrorCode };

export function typeError(code: ErrorCode, message: string): WindrowError {
  return Object.assign(new TypeError(message), { code });
}

export function rangeError(code: ErrorCode, message: string): WindrowError {
  return Object.assign(new RangeError(message), { code });
}

export function isWindrowError(error: unknown): error is WindrowError {
  return error instanceof Error && String((error as Partial<WindrowError>).code).startsWith('WINDROW_');
}

/** Says in the error which element of an array caused it. */
export function atIndex(error: unknown, array: string, index: number): unknown {
  if (isWindrowError(error)) error.message = `${array}[${index}]: ${error.message}`;
  return error;
}

/** A short description of what a caller passed. It runs none of the caller's code. */
export function show(input: unknown): string {
  if (typeof input === 'string') return JSON.stringify(input.length > 60 ? `${input.slice(0, 60)}...` : input);
  if (typeof input === 'bigint') return `${input}n`;
  if (typeof input === 'function') return 'a function';
  if (typeof input !== 'object' || input === null) return String(input);
  return Array.isArray(input) ? 'an array' : 'an object';
}
