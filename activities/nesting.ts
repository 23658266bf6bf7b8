/** Far enough below where writing JSON overflows the stack that whatever reads the value later is safe too. */
export const MAX_DEPTH = 500;

export function isNestedTooDeeply(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((part) => isNestedTooDeeply(part, levelsLeft - 1));
}
