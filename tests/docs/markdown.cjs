const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '../..');

const PAGES = ['.', 'docs']
  .flatMap((folder) => fs.readdirSync(path.join(ROOT, folder)).map((name) => path.posix.join(folder, name)))
  .filter((file) => file.endsWith('.md'));

const read = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');

/** The `js` blocks of a page. A block under `<!-- continues -->` is joined to the one before it. */
function examplesIn(page) {
  const text = read(page);
  const examples = [];
  for (const { 1: continues, 2: code, index } of text.matchAll(/(<!-- continues -->\s*)?^ *```js\n([^]*?)^ *```$/gm)) {
    if (continues) examples.at(-1).code += code;
    else examples.push({ page, line: text.slice(0, index).split('\n').length, code });
  }
  return examples;
}

module.exports = { examplesIn, PAGES, read, ROOT };
