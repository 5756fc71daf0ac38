/** @jest-environment jsdom */
Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true, TextEncoder: require('node:util').TextEncoder });
// Hot reloading must be set up before React DOM loads.
const refresh = require('react-refresh/runtime');
refresh.injectIntoGlobalHook(globalThis);
const { act, createElement, StrictMode, useEffect } = require('react');
const { createRoot } = require('react-dom/client');
const { renderToString } = require('react-dom/server.node');
const { Cube } = require('windrow');
const { useCube, useRows } = require('windrow/react');

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());
const wait = (milliseconds) => act(() => jest.advanceTimersByTime(milliseconds));

const newCube = () => new Cube({ size: 1000, dimensions: ['product'], measures: { units: 'sum(units)' } });

function isDisposed(cube) {
  try {
    return !cube.rows();
  } catch (error) {
    return error.code === 'WINDROW_DISPOSED';
  }
}

function shop() {
  const [cubes, renders] = [[], []];
  function Sales({ where, store }) {
    const cube = useCube(() => cubes[cubes.push(newCube()) - 1], [store]);
    const { rows, error } = useRows(cube, { where: { ...where } });
    renders.push(error?.code ?? rows.map(({ product, units }) => `${product} ${units}`).join());
    return renders.at(-1);
  }
  const element = globalThis.document.createElement('p');
  const root = createRoot(element);
  const show = (props) => act(() => root.render(createElement(StrictMode, null, createElement(Sales, props))));
  return { Sales, cubes, renders, element, show, unmount: () => act(() => root.unmount()) };
}

test('under StrictMode one cube is left in use, and each is disposed of', () => {
  const { cubes, renders, element, show, unmount } = shop();
  show({ store: 'east' });
  cubes.at(-1).push({ product: 'tea', units: 2 });
  wait(250);
  expect([element.textContent, cubes.map(isDisposed)]).toEqual(['tea 2', [true, false]]);
  renders.length = 0;
  show({ store: 'west' });
  wait(250);
  expect(renders).not.toContain('tea 2');
  expect([element.textContent, cubes.map(isDisposed)]).toEqual(['', [true, true, false]]);
  unmount();
  wait(0);
  expect([cubes.every(isDisposed), jest.getTimerCount()]).toEqual([true, 0]);
});

test('it renders at a bounded rate, and not at all while the rows stay the same', () => {
  const { cubes, renders, show, unmount } = shop();
  show({});
  renders.length = 0;
  for (let i = 0; i < 1000; i++) {
    cubes.at(-1).push({ product: 'tea', units: 1 });
    wait(1);
  }
  wait(5000);
  // StrictMode renders everything twice.
  expect(renders).toEqual([250, 250, 500, 500, 750, 750, 1000, 1000].map((units) => `tea ${units}`));
  unmount();
});

test('a new question never shows the rows of the last, and a bad one gives its error', () => {
  const { cubes, renders, element, show, unmount } = shop();
  show({ where: { product: 'tea' } });
  for (const product of ['tea', 'jam']) cubes.at(-1).push({ product, units: 3 });
  wait(250);
  renders.length = 0;
  show({ where: { product: 'jam' } });
  expect([...new Set(renders)]).toEqual(['', 'jam 3']);
  show({ where: { prodcut: 'jam' } });
  expect(element.textContent).toMatch(/^WINDROW_/);
  unmount();
});

test('on the server it makes no cube and sets no timer', () => {
  const { Sales, cubes } = shop();
  expect([renderToString(createElement(Sales)), cubes, jest.getTimerCount()]).toEqual(['', [], 0]);
});

test('a hot reload makes the cube anew, and no effect meets a disposed one', () => {
  const cubes = [];
  const version = (units) => {
    function Sales() {
      const cube = useCube(() => cubes[cubes.push(newCube()) - 1]);
      useEffect(() => cube?.push({ product: 'tea', units }), [cube]);
      const { rows, error } = useRows(cube);
      return error?.message ?? rows[0]?.units;
    }
    refresh.register(Sales, 'Sales');
    return Sales;
  };
  const element = globalThis.document.createElement('p');
  const root = createRoot(element);
  act(() => root.render(createElement(version(1))));
  expect(element.textContent).toBe('1');
  version(5);
  act(() => void refresh.performReactRefresh());
  wait(250);
  expect([element.textContent, cubes.map(isDisposed)]).toEqual(['5', [true, false]]);
  act(() => root.unmount());
});
