import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { ScriptError } from './commands.mjs';
import { filesUnder, fromRoot, writeAtomically } from './files.mjs';

const ENTRY_POINTS = { windrow: 'index', feed: 'feed/index' };
const TYPES = fromRoot('dist', 'types');

/** The text of every declaration file, by path. Type errors are left to `npm run lint`. */
function emit() {
  const { config } = ts.readConfigFile(fromRoot('js/tsconfig.json'), ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, fromRoot('js'));
  const program = ts.createProgram(fileNames, {
    ...options,
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: fromRoot('js/src'),
    outDir: TYPES,
  });
  /** @type {Map<string, string>} */
  const files = new Map();
  const { diagnostics } = program.emit(undefined, (file, text) => files.set(path.resolve(file), text));
  if (diagnostics.length > 0) throw new ScriptError(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  return files;
}

/** Writes the declarations that the entry points reach, and no others. */
export function writeDeclarations() {
  const emitted = emit();
  const reached = new Set(Object.values(ENTRY_POINTS).map((entry) => path.join(TYPES, `${entry}.d.ts`)));
  for (const file of reached) {
    // The emit leaves out declarations that were written by hand.
    const text = emitted.get(file) ?? fs.readFileSync(fromRoot('js/src', path.relative(TYPES, file)), 'utf8');
    writeAtomically(file, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith('.')) reached.add(path.resolve(path.dirname(file), fileName.replace(/\.js$/, '.d.ts')));
    }
  }
  for (const file of filesUnder('dist/types')) {
    if (file.endsWith('.d.ts') && !reached.has(fromRoot(file))) fs.rmSync(fromRoot(file), { force: true });
  }
  // One set of declarations serves `require` and `import`, so a class is the same type through either.
  writeAtomically(path.join(TYPES, 'package.json'), '{ "type": "commonjs" }\n');
  for (const [name, entry] of Object.entries(ENTRY_POINTS)) {
    writeAtomically(fromRoot('dist', `${name}.d.ts`), `export * from './types/${entry}.js';\n`);
  }
}
