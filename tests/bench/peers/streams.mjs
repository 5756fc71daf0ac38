export { default as movingMax } from '@stdlib/stats-incr-mmax';
export { default as movingMean } from '@stdlib/stats-incr-mmean';
export { default as movingStd } from '@stdlib/stats-incr-mstdev';
export { default as movingSum } from '@stdlib/stats-incr-msum';
export { default as movingMedian } from 'moving-median';
