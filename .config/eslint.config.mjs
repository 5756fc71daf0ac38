import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['**/dist/', '**/build/', 'js/src/generated/']),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { files: ['**/*.{ts,mts,cts}'], extends: [typescript.configs.recommended] },
  { files: ['tests/**/*.cjs'], languageOptions: { globals: globals.jest } },
  {
    files: ['web/**', 'docs/examples/**', 'tests/{bench,browser,package}/**'],
    languageOptions: { globals: globals.browser },
  },
);
