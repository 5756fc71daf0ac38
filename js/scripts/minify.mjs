import fs from 'node:fs';
import { minify } from 'terser';
import ts from 'typescript';
import { filesUnder, fromRoot } from './files.mjs';

/** The names that only private members of classes have, so that nothing outside a bundle can know them. */
function privateNames() {
  const [hidden, shown] = [new Set(), new Set()];
  /** @param {ts.Node} node */
  function visit(node) {
    if (ts.isStringLiteralLike(node)) shown.add(node.text);
    const isParameter = ts.isParameter(node) && ts.isParameterPropertyDeclaration(node, node.parent);
    if (isParameter || ts.isClassElement(node) || ts.isTypeElement(node) || ts.isObjectLiteralElement(node)) {
      const isHidden = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;
      if (node.name && ts.isIdentifier(node.name)) (isHidden ? hidden : shown).add(node.name.text);
    }
    ts.forEachChild(node, visit);
  }
  for (const file of [...filesUnder('js/src'), 'node_modules/jsep/dist/jsep.js']) {
    visit(ts.createSourceFile(file, fs.readFileSync(fromRoot(file), 'utf8'), ts.ScriptTarget.Latest, true));
  }
  return new RegExp(`^(${[...hidden].filter((name) => !shown.has(name)).join('|')})$`);
}

/** @type {RegExp | undefined} */
let shortened;

/**
 * @param {string} code
 * @param {string[]} exported Names to keep, since users see them in stack traces and consoles.
 */
export async function minified(code, exported) {
  const { code: result = '' } = await minify(code, {
    ecma: 2020,
    toplevel: true,
    // Inlining a function where it is called would make a closure on every call.
    compress: { inline: false, reduce_funcs: false, keep_classnames: true, passes: 2 },
    mangle: { reserved: exported, properties: { regex: (shortened ??= privateNames()) } },
    // Node.js prints the whole line of an uncaught error.
    format: { max_line_len: 1000, ascii_only: true },
  });
  return result;
}
