import { installDependencies } from './dependencies.mjs';
import { compileModule } from './module.mjs';

/**
 * Builds dist/, installing what it lacks.
 * @param {{ compile?: 'never' | 'stale' | 'always', draft?: boolean }} [options] A draft has no declarations and is
 * not minified.
 */
export async function buildPackage({ compile = 'stale', draft = false } = {}) {
  await installDependencies();
  if (compile !== 'never') await compileModule({ always: compile === 'always' });
  // These two import packages that may have been installed only just now.
  await (await import('./bundle.mjs')).bundleEntryPoints({ minify: !draft });
  if (!draft) (await import('./declarations.mjs')).writeDeclarations();
}
