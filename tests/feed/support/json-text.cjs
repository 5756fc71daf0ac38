// Random JSON text, spelled in every way that the grammar allows, over few names, so that paths hit and names repeat.
const NAMES = [
  'v',
  'k',
  'a',
  'b',
  'a.b',
  'data',
  'a.data',
  '0',
  '1',
  'length',
  'é',
  'a name of over sixteen bytes',
  '',
];
const NUMBERS = [
  '0',
  '-0',
  '7',
  '-12',
  '1.5',
  '1E2',
  '2e-3',
  '0.1234567890123456789012345',
  '9007199254740991',
  '1e999',
];
const HARD_NUMBERS = [
  '2.2250738585072011e-308',
  '4.9e-324',
  '1e-999',
  '123456789012345678.5',
  '1.7976931348623157e308',
];
const TEXTS = [
  '',
  ' ',
  'x',
  '2.50',
  '-3',
  '0x10',
  '1e3',
  ' 4',
  'é€🌾',
  '"\\/\n',
  '[{',
  '}],',
  '\ud800',
  '\udc00',
  '\0',
];
const ODD_TEXTS = [
  '\ufeffx',
  '\ufffd',
  'true',
  'y'.repeat(300),
  'a name of over sixteen bytes',
  'a name of OVER sixteen bytes',
];

/** It favours the names that are in the `paths`. `blanks` may stand between tokens. */
function jsonText(random, paths, blanks = ['', '', '', ' ', '\t']) {
  const wanted = paths.flatMap((path) => [path, ...path.split(/[[\].']+/)]);
  const name = () => random.pick(random() < 0.6 ? wanted : NAMES);
  const padded = (token) => random.pick(blanks) + token + random.pick(blanks);
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const several = (most, make) => Array.from({ length: random.int(0, most) }, make).join() || random.pick(blanks);
  const quoted = (text) => (random() < 0.8 ? JSON.stringify(text) : `"${text.replace(/[^a-j]/g, escaped)}"`);
  const object = (depth) => `{${several(5, () => `${padded(quoted(name()))}:${value(depth + 1)}`)}}`;
  const array = (depth) => `[${several(3, () => value(depth + 1))}]`;
  function value(depth) {
    const choice = random() * (depth < 4 ? 1 : 0.6) + (depth === 0 ? 0.55 : 0);
    if (choice < 0.2) return padded(random.pick([...NUMBERS, ...HARD_NUMBERS]));
    if (choice < 0.3) return padded(String((random() - 0.5) * 10 ** random.int(-20, 15)));
    if (choice < 0.52) return padded(quoted(random.pick([...TEXTS, ...ODD_TEXTS])));
    if (choice < 0.6) return padded(random.pick(['true', 'false', 'null']));
    return padded(choice < 0.85 || choice > 1.2 ? object(depth) : array(depth));
  }
  return value(0);
}

/** One character taken out, put in or changed, or the end cut off. */
function damaged(random, text) {
  const at = random.int(0, text.length - 1);
  const odd = random.pick([...'{}[]",:\\0-.eu \x01\x7ftn/é']);
  const rest = random.pick([text.slice(at + 1), odd + text.slice(at), odd + text.slice(at + 1), '']);
  return text.slice(0, at) + rest;
}

module.exports = { damaged, jsonText };
