import fs from 'node:fs';
import { minify } from 'terser';
import ts from 'typescript';
import { filesUnder, fromRoot } from './files.mjs';

/** The folders that other entry points are made of. */
const OUTSIDE = /^js\/src\/(feed|nats|cli|prometheus|store|worker|react|input|formula)\//;

/**
 * Matches the members of the core's classes that nothing outside its bundle can know by name.
 * @param {string[]} exported
 */
export function internalMembers(exported) {
  const [hidden, shown] = [new Set(), new Set()];
  /** @param {ts.Declaration} member */
  function isInternal(member) {
    if (ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier) return true;
    const owner = ts.findAncestor(member, ts.isClassDeclaration);
    const isBase = owner && ts.getCombinedModifierFlags(owner) & ts.ModifierFlags.Abstract;
    return !isBase && !exported.includes(owner?.name?.text ?? '');
  }
  /** @param {ts.Node} node */
  function visit(node) {
    const isOutside = ts.isIdentifier(node) && OUTSIDE.test(node.getSourceFile().fileName);
    if (isOutside || ts.isStringLiteralLike(node)) shown.add(/** @type {ts.LiteralLikeNode} */ (node).text);
    const isMember = ts.isClassElement(node) || ts.isParameterPropertyDeclaration(node, node.parent);
    if (isMember || ts.isTypeElement(node) || ts.isObjectLiteralElement(node)) {
      const { name } = /** @type {ts.NamedDeclaration} */ (node);
      if (name && ts.isIdentifier(name)) (isMember && isInternal(node) ? hidden : shown).add(name.text);
    }
    ts.forEachChild(node, visit);
  }
  for (const file of filesUnder('js/src')) {
    visit(ts.createSourceFile(file, fs.readFileSync(fromRoot(file), 'utf8'), ts.ScriptTarget.Latest, true));
  }
  return new RegExp(`^(${[...hidden].filter((name) => !shown.has(name)).join('|')})$`);
}

/**
 * @param {string} code
 * @param {string[]} exported Names to keep, since users see them in stack traces and consoles.
 * @param {RegExp} [members] Those to rename.
 */
export async function minified(code, exported, members) {
  const { code: result = '' } = await minify(code, {
    ecma: 2020,
    toplevel: true,
    // Inlining a function where it is called would make a closure on every call.
    compress: { inline: false, reduce_funcs: false, keep_classnames: true, passes: 2 },
    mangle: { reserved: exported, properties: members ? { regex: members } : false },
    // Node.js prints the whole line of an uncaught error.
    format: { max_line_len: 1000, ascii_only: true },
  });
  return result;
}
