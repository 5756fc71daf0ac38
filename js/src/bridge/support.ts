import type { WindrowError } from '../errors.js';

const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** Declares the type `() => v128`. */
const NEEDS_SIMD = [...HEADER, 1, 5, 1, 0x60, 0, 1, 0x7b];
/** Declares the type `() => void`, and an exception tag of it. */
const NEEDS_EXCEPTIONS = [...HEADER, 1, 4, 1, 0x60, 0, 0, 13, 3, 1, 0, 0];

const ENGINES = 'Node.js 20, Chrome 115, Firefox 100, Safari 16.4 and later versions have it.';

function unsupported(message: string, cause?: unknown): WindrowError {
  return Object.assign(new Error(message, { cause }), { code: 'WINDROW_UNSUPPORTED' as const });
}

/** Says why the module cannot run here, since its own failure to load would not. */
export function checkSupport(): void {
  if (typeof WebAssembly !== 'object') {
    throw unsupported(`windrow needs WebAssembly, which is missing or switched off here. ${ENGINES}`);
  }
  try {
    new WebAssembly.Module(Uint8Array.from(HEADER));
  } catch (cause) {
    if ((globalThis.navigator as Navigator | undefined)?.userAgent === 'Cloudflare-Workers') {
      throw unsupported("Workers compile no WebAssembly in a handler. Bundle with the 'workerd' condition.", cause);
    }
    throw unsupported(
      "WebAssembly may not be compiled here. Add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy.",
      cause,
    );
  }
  if (!WebAssembly.validate(Uint8Array.from(NEEDS_SIMD))) {
    throw unsupported(`windrow needs WebAssembly SIMD, which this engine lacks. ${ENGINES}`);
  }
  if (!WebAssembly.validate(Uint8Array.from(NEEDS_EXCEPTIONS))) {
    throw unsupported(`windrow needs WebAssembly exception handling, which this engine lacks. ${ENGINES}`);
  }
}
