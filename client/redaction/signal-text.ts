import type { Payload, SignalName } from '../../contract/signals';

/** `redact` reaches every string in the field, however deep. A list of objects can have a rule for each of their fields. */
export type Rule = 'redact' | 'keep' | { readonly [field: string]: Rule };

type Rules<Fields> = {
  [Field in keyof Fields]-?:
    | 'redact'
    | 'keep'
    | (NonNullable<Fields[Field]> extends readonly (infer Item extends object)[] ? Rules<Item> : never);
};

/** Which fields are free text. A new signal or field does not compile until it is here. */
export const SIGNAL_TEXT: { [Name in SignalName]: Rules<Payload<Name>> } = {
  message: { id: 'keep', text: 'redact', files: { id: 'keep', name: 'redact', mediaType: 'keep', size: 'keep' } },
  approval: {
    id: 'keep',
    toolUseId: 'keep',
    decision: 'keep',
    by: 'keep',
    roles: 'keep',
    // The tool must run with exactly what was approved.
    input: 'keep',
    version: 'keep',
    reason: 'redact',
    note: 'redact',
  },
  resolution: { id: 'keep', toolUseId: 'keep', happened: 'keep', by: 'keep', note: 'redact' },
  withdrawal: { id: 'keep', toolUseId: 'keep' },
  takeover: { id: 'keep', by: 'keep' },
  staff_message: { id: 'keep', by: 'keep', text: 'redact' },
  handback: { id: 'keep', by: 'keep', note: 'redact' },
  budget: { id: 'keep', by: 'keep', budget: 'keep' },
  inform: { id: 'keep', wake: 'keep', at: 'keep', text: 'redact' },
  follow_up_cancellation: { id: 'keep', followUpId: 'keep' },
  // Tools act on attributes, as they do on an edit.
  principal_update: { id: 'keep', attributes: 'keep' },
  completion: { id: 'keep', toolUseId: 'keep', unknown: 'keep', result: 'redact', error: 'redact' },
  close: { id: 'keep', outcome: 'keep', by: 'keep', note: 'redact' },
  rating: { id: 'keep', score: 'keep', comment: 'redact' },
  interrupt: { id: 'keep' },
  upgrade: { id: 'keep' },
};
