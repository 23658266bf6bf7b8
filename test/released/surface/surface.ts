/** What a user can rely on about one part of the surface. */
export interface Terms {
  type?: string;
  /** A user has to give it. */
  required?: boolean;
  /** A user is always given it. */
  guaranteed?: boolean;
  /** It is given to the user, so a tighter bound breaks nobody. */
  isOutput?: boolean;
  choices?: unknown[];
  default?: unknown;
  least?: number;
  most?: number;
  pattern?: string;
}

/** Each part under its path, such as `command approve > --by`. */
export type Surface = Record<string, Terms>;

export const pathOf = (...names: string[]) => names.join(' > ');

/** The changes that could break a user of `before`. */
export function breakingChanges(before: Surface, after: Surface): string[] {
  const changed = Object.entries(before).flatMap(([path, terms]) =>
    (after[path] ? narrowings(terms, after[path]) : ['is gone']).map((change) => `${path} ${change}`),
  );
  const demanded = Object.keys(after)
    .filter((path) => after[path].required && !before[path] && before[parentOf(path)])
    .map((path) => `${path} is new and required`);
  return [...changed, ...demanded];
}

function parentOf(path: string) {
  return pathOf(...path.split(' > ').slice(0, -1));
}

function narrowings(before: Terms, after: Terms): string[] {
  const lostChoices = after.choices && (before.choices?.filter((one) => !after.choices.includes(one)) ?? []);
  return [
    before.type && (after.type || before.isOutput) && after.type !== before.type && `is no longer ${before.type}`,
    before.guaranteed && !after.guaranteed && 'may now be missing',
    lostChoices?.length > 0 && `has lost ${lostChoices.join(', ')}`,
    ...(before.isOutput ? [] : inputNarrowings(before, after)),
  ].filter(Boolean);
}

function inputNarrowings(before: Terms, after: Terms) {
  return [
    after.required && !before.required && 'is now required',
    after.type && !before.type && `must now be ${after.type}`,
    after.choices && !before.choices && `must now be one of ${after.choices.join(', ')}`,
    before.default !== undefined && after.default !== before.default && `no longer defaults to ${before.default}`,
    after.least > (before.least ?? -Infinity) && `must now be at least ${after.least}`,
    after.most < (before.most ?? Infinity) && `must now be at most ${after.most}`,
    after.pattern && after.pattern !== before.pattern && `must now match ${after.pattern}`,
  ];
}
