// Only numbers and booleans cross through embind, so the code that converts its other types is left out.
for (const type of ['bigint', 'emval', 'memory_view', 'std_string', 'std_wstring']) {
  addToLibrary({ [`_embind_register_${type}`]: () => {}, [`_embind_register_${type}__deps`]: [] });
}
