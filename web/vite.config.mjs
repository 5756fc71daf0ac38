import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses let the static build live in any folder.
  base: './',
  // Inlined assets would be data: addresses, which a strict content security policy refuses.
  build: { target: 'es2022', assetsInlineLimit: 0, modulePreload: false },
});
