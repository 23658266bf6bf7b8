/** `true` takes any value. A field that holds further fields lists them. */
interface Fields {
  readonly [field: string]: true | Fields;
}

/** The signals and fields that the workers of release 0.1.0 understand. It describes the past, so never add to it. */
const FIRST_RELEASE_SIGNALS: Fields = {
  message: { id: true, text: true },
  approval: { id: true, toolUseId: true, decision: true, by: true, reason: true, note: true, input: true, roles: true },
  resolution: { id: true, toolUseId: true, happened: true, by: true, note: true },
  withdrawal: { id: true, toolUseId: true },
  takeover: { id: true, by: true },
  staff_message: { id: true, by: true, text: true },
  handback: { id: true, by: true, note: true },
  budget: {
    id: true,
    by: true,
    budget: { roundsPerTurn: true, tokensPerTurn: true, tokensPerConversation: true, usdPerConversation: true },
  },
  interrupt: { id: true },
  upgrade: { id: true },
};

/** Names what release 0.1.0 lacks to understand this signal, such as `inform` or `message.files`. Nothing if it has all. */
export function lackedByFirstRelease(signal: string, payload: unknown): string | undefined {
  return unknownPath(FIRST_RELEASE_SIGNALS, { [signal]: payload ?? {} })?.join('.');
}

function unknownPath(fields: Fields, value: unknown): string[] | undefined {
  for (const [field, inner] of Object.entries(value ?? {})) {
    // JSON leaves it out.
    if (inner === undefined) continue;
    const known = Object.hasOwn(fields, field) ? fields[field] : undefined;
    if (!known) return [field];
    const rest = known === true ? undefined : unknownPath(known, inner);
    if (rest) return [field, ...rest];
  }
  return undefined;
}
