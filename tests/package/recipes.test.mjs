// The recipes that need a browser, taken from the page itself.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as esbuild from 'esbuild';
import { fromRoot } from '../../js/scripts/files.mjs';
import { launchChromium } from '../browser/support/chromium.mjs';
import { examplesIn } from '../docs/markdown.cjs';
import { Project } from './support/project.mjs';
import { open, serve, shown } from './support/site.mjs';

const chromium = await launchChromium();
after(() => chromium.close());

const project = Project.withTarball('index.html', 'recipes');

/** Opens a fixture that imports './recipe.js', which is the recipe that defines `name`. */
async function openWithRecipe(t, entry, name) {
  project.write('recipe.js', examplesIn('docs/recipes.md').find(({ code }) => code.includes(`function ${name}(`)).code);
  await esbuild.build({
    entryPoints: [project.path(entry)],
    outfile: project.path('main.js'),
    nodePaths: [fromRoot('node_modules')],
    bundle: true,
    format: 'esm',
  });
  return open(t, chromium, (await serve(t, project.folder)).url);
}

test('the uPlot chart shows a spike, and draws its band', async (t) => {
  const { highest, lastTime, bandPixels } = await shown(await openWithRecipe(t, 'uplot.js', 'chartHistory'));
  assert.ok(highest >= 500 && highest < 1000, `The scale ends at ${highest}.`);
  assert.ok(lastTime > 3_500_000 && lastTime <= 3_600_000, `The chart ends at ${lastTime}.`);
  assert.ok(bandPixels > 1000, `${bandPixels} pixels have the band's colour.`);
});
