/** Plays back a list of random numbers as choices. When it runs out, every choice is the first, which is the benign one. */
export function diceOf(numbers) {
  let next = 0;
  return {
    get isSpent() {
      return next >= numbers.length;
    },
    pick: (options) => options[(numbers[next++] ?? 0) % options.length],
  };
}

/** `weighted([3, a], [1, b])` is `[a, a, a, b]`. */
export const weighted = (...pairs) => pairs.flatMap(([weight, option]) => Array(weight).fill(option));
