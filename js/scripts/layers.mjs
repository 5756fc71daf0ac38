// Checks that no include or import runs from a lower layer to a higher one.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { ScriptError } from './commands.mjs';
import { filesUnder, fromRoot } from './files.mjs';

/**
 * @param {string} folder
 * @param {string} order Lowest first. Those between two `<` are one layer, and may use each other.
 */
const layersOf = (folder, order) =>
  order.split('<').map((layer) => layer.split(',').map((name) => path.posix.join(folder, name.trim())));

const CPP = layersOf(
  'cpp/engine',
  '../include/windrow < base < schema < state < kernels < statistics < series < query < ingest < stream, rolling < ../bindings, ../reader',
);
const TYPESCRIPT = layersOf(
  'js/src',
  `errors.ts, limits.ts < generated, bridge < input, description.ts < formula, intake.ts < keys < stats < options < clock < snapshot
   < stream < query < window, history, rolling, custom < cube < shard < restore.ts, index.ts < feed, prometheus, nats, store, worker, react < cli`,
);

/**
 * @param {string[][]} layers
 * @param {string} file
 */
const rankOf = (layers, file) => layers.findIndex((layer) => layer.some((part) => `${file}/`.startsWith(`${part}/`)));

/**
 * @param {string} file
 * @param {string} name
 */
const beside = (file, name) => path.posix.join(path.posix.dirname(file), name);

/** @param {string} file */
const textOf = (file) => fs.readFileSync(fromRoot(file), 'utf8');

/**
 * The project's own headers that a file includes.
 * @param {string} file
 */
function includesOf(file) {
  return [...textOf(file).matchAll(/^\s*#\s*include\s*["<](.+?)[">]/gm)].flatMap(([, name]) => {
    const candidates = [beside(file, name), path.posix.join('cpp', name), path.posix.join('cpp/include', name)];
    return candidates.find((candidate) => /\.[ch]pp$/.test(name) && fs.existsSync(fromRoot(candidate))) ?? [];
  });
}

/**
 * The project's own modules that a file imports, for their types too.
 * @param {string} file
 */
function importsOf(file) {
  const names = ts.preProcessFile(textOf(file)).importedFiles.map(({ fileName }) => fileName);
  return names.filter((name) => name.startsWith('.')).map((name) => beside(file, name).replace(/\.js$/, '.ts'));
}

/**
 * @param {string[][]} layers
 * @param {string[]} files
 * @param {(file: string) => string[]} usedBy
 */
function faultsIn(layers, files, usedBy) {
  return files.flatMap((file) => {
    const rank = rankOf(layers, file);
    if (rank < 0) return `${file} is in no layer. Give it one in js/scripts/layers.mjs.`;
    return usedBy(file).flatMap((used) => {
      const usedRank = rankOf(layers, used);
      return usedRank >= 0 && usedRank <= rank ? [] : `${file} uses ${used}, which is not in its layer or a lower one.`;
    });
  });
}

/**
 * @param {string} folder
 * @param {RegExp} pattern
 */
const sourcesIn = (folder, pattern) =>
  filesUnder(folder).filter((file) => pattern.test(file) && !/\/(dist|node_modules)\//.test(file));

export function checkLayers() {
  const faults = [
    ...faultsIn(CPP, sourcesIn('cpp', /\.[ch]pp$/), includesOf),
    ...faultsIn(TYPESCRIPT, sourcesIn('js/src', /\.ts$/), importsOf),
    // The dashboard reaches the package by its name alone.
    ...faultsIn([['web']], sourcesIn('web', /\.(ts|mjs)$/), importsOf),
  ];
  if (faults.length > 0) throw new ScriptError(faults.join('\n'));
}
