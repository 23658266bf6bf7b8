/**
 * The customer, as the code that started the conversation gave it. The model cannot change it.
 * To type your own fields, add them to this interface in `declare module 'holdline'`.
 */
export interface Principal {
  id: string;
  [attribute: string]: unknown;
}

/** Any of a principal's fields but its id. */
export type PrincipalAttributes = { [Field in keyof Principal as Exclude<Field, 'id'>]?: Principal[Field] };
