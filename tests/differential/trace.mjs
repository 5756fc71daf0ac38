import { inspect } from 'node:util';
import { argumentsOf } from './play.mjs';

const show = (value) => inspect(value, { depth: 5, breakLength: Infinity, compact: true, maxArrayLength: 200 });

function linesOf(call, scenario, target) {
  const { name } = call;
  if (name === 'dropped' || name === 'length') return [`${target}.${name};`];
  if (name === 'restoreOwn') return [`${target} = restore(${target}.snapshot());`];
  if (name === 'restoreReleased') return [`${target} = restore(/* the release's snapshot */);`];
  if (name === 'merge')
    return ['other = /* the same options */;', ...listOf(call.calls, scenario, 'other'), 'it.merge(other);'];
  return [`${name === 'rolling' ? '' : `${target}.`}${name}(${argumentsOf(call, scenario).map(show).join(', ')});`];
}

function listOf(calls, scenario, target) {
  const { clock = 'live' } = scenario.options;
  const isUntimed = (call) => call.events?.some(({ time }) => time === undefined);
  const showsWall = clock !== 'event' && (scenario.options.clock || calls.some(isUntimed));
  return calls.flatMap((call) => {
    const lines = linesOf(call, scenario, target);
    return showsWall ? lines.with(-1, `${lines.at(-1)} // wall ${call.wall}`) : lines;
  });
}

/** A scenario as code, with how its last call differs. */
export function traceOf(scenario, { index, path, released, current }) {
  const { className, options, calls } = scenario;
  const set = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return [
    ...(className === 'rolling' ? [] : [`it = new ${className}(${show(set)});`]),
    ...listOf(calls.slice(0, index + 1), { ...scenario, options: set }, 'it'),
    `// ${path.slice(1)} was ${show(released)}`,
    `// ${' '.repeat(path.length - 1)}  is ${show(current)}`,
  ].join('\n');
}
