/** The filter that these flags ask for. One that was not given is left out, and `--no-tenant` is null. */
export function filterOf(flags: Record<string, string | false | undefined>): Record<string, string | null> {
  const given = Object.entries(flags).filter((flag): flag is [string, string | false] => flag[1] !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, value === false ? null : value]));
}
