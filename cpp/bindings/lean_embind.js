/* global addToLibrary */
// Only numbers and booleans cross through embind, to functions that are not overloaded. Its code for the rest is left out.
const types = ['bigint', 'emval', 'memory_view', 'std_string', 'std_wstring'];
for (const name of [
  ...types.map((type) => `_embind_register_${type}`),
  '$throwUnboundTypeError',
  '$ensureOverloadTable',
]) {
  // EMBIND_AOT's generator needs `free`.
  addToLibrary({ [name]: () => {}, [`${name}__deps`]: ['free'] });
}
