/** Gives a class a method for each key of `table`, unless it has one of its own. */
export function addMethods<Instance extends object, Name extends string>(
  prototype: Instance,
  table: Record<Name, unknown>,
  create: (name: Name) => (this: Instance, ...args: never[]) => unknown,
): void {
  for (const name of Object.keys(table) as Name[]) {
    if (name in prototype) continue;
    Object.defineProperty(prototype, name, { value: create(name), writable: true, configurable: true });
  }
}
