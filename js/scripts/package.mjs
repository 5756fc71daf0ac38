import { installDependencies } from './dependencies.mjs';
import { compileModule } from './module.mjs';

/**
 * Builds dist/, installing what it lacks.
 * @param {{ compile?: 'never' | 'stale' | 'always', declarations?: boolean }} [options]
 */
export async function buildPackage({ compile = 'stale', declarations = true } = {}) {
  await installDependencies();
  if (compile !== 'never') await compileModule({ always: compile === 'always' });
  // These two import packages that may have been installed only just now.
  await (await import('./bundle.mjs')).bundleEntryPoints();
  if (declarations) (await import('./declarations.mjs')).writeDeclarations();
}
