export function pick(source: object, fields: string[]): object {
  return Object.fromEntries(Object.entries(source).filter(([field]) => fields.includes(field)));
}
