// One worker of a cluster, with the values that it is given.
import { AggregatorRegistry } from 'prom-client';
import { SlidingWindow } from 'windrow';
import { expose } from 'windrow/prometheus';

const stats = ['count', 'sum', 'min', 'max', 'mean', 'p99', 'distinct', 'histogram'];
const window = new SlidingWindow({ duration: '1m', stats, buckets: [5] });
expose(window, { name: 'joined' });
window.pushMany(JSON.parse(process.env.VALUES));
// It answers the primary only once one of these has been made.
new AggregatorRegistry();
process.send('ready');
