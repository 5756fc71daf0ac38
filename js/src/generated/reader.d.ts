/** The module of cpp/reader. `npm run build` writes reader.js. */
export function compile(): WebAssembly.Module;
