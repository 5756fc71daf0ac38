// What one would write by hand for one statistic on a full window of fixed size: two stacks in one ring, with no
// compensation, no missing values and no input checks. Each gives a function that pushes a value and reads.

export function twoStackMean(size) {
  // Slots before `next` hold the back stack's values; the rest hold the front stack's suffix sums.
  const ring = new Float64Array(size + 1);
  const back = new Float64Array(1);
  let next = 0;
  return (value) => {
    if (next === size) {
      for (let i = size - 2; i >= 0; i--) ring[i] += ring[i + 1];
      back[0] = next = 0;
    }
    ring[next++] = value;
    back[0] += value;
    return (ring[next] + back[0]) / size;
  };
}

export function twoStackMax(size) {
  const ring = new Float64Array(size + 1).fill(-Infinity);
  const back = Float64Array.of(-Infinity);
  let next = 0;
  return (value) => {
    if (next === size) {
      for (let i = size - 2; i >= 0; i--) if (ring[i + 1] > ring[i]) ring[i] = ring[i + 1];
      back[0] = -Infinity;
      next = 0;
    }
    ring[next++] = value;
    if (value > back[0]) back[0] = value;
    return ring[next] > back[0] ? ring[next] : back[0];
  };
}
