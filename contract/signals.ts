import * as z from 'zod/mini';

const MAX_MESSAGE_LENGTH = 20_000;
const MAX_EDIT_LENGTH = 8_000;

const ID = 'must be 1 to 128 printable ASCII characters';
const id = z.string(ID).check(z.regex(/^[ -~]{1,128}$/, ID));

const upTo = (most: number) => z.string('must be text').check(z.maxLength(most, `must be at most ${most} characters`));
const filled = (most: number) => upTo(most).check(z.regex(/[^\s\p{Cc}]/u, 'must not be blank'));
const by = filled(256);
const limit = z.optional(z.number('must be a number').check(z.positive('must be above zero')));
const remark = z.optional(upTo(1_000));

// Strict, so that a misspelt `input` cannot approve the amount that it was meant to lower.
const payload = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject(shape, `must be a JSON object with no keys but ${Object.keys(shape).join(', ')}`);

/** Every signal that a conversation takes. An `id` lets a retry be recognised. */
export const SIGNALS = {
  message: {
    description: 'A message from the customer: {"id": "…", "text": "…"}',
    schema: payload({ id, text: filled(MAX_MESSAGE_LENGTH) }),
  },
  approval: {
    description: 'Decides a waiting call: {"toolUseId": "…", "decision": "approve" or "reject", "by": "…"}',
    schema: payload({
      toolUseId: id,
      decision: z.enum(['approve', 'reject'], 'must be "approve" or "reject"'),
      by,
      reason: remark,
      note: remark,
      input: z.optional(
        z
          .record(z.string(), z.unknown(), 'must be an object')
          .check(
            z.refine(
              (edit) => JSON.stringify(edit).length <= MAX_EDIT_LENGTH,
              `must be at most ${MAX_EDIT_LENGTH} characters`,
            ),
          ),
      ),
      roles: z.optional(z.array(upTo(128), 'must be a list').check(z.maxLength(200, 'must hold at most 200 roles'))),
      id: z.optional(id),
    }),
  },
  resolution: {
    description: 'Settles an unknown outcome: {"toolUseId": "…", "happened": true or false, "by": "…"}',
    schema: payload({
      toolUseId: id,
      happened: z.boolean('must be true or false'),
      by,
      note: remark,
      id: z.optional(id),
    }),
  },
  withdrawal: {
    description: 'Takes a waiting request back for the customer: {"toolUseId": "…"}',
    schema: payload({ toolUseId: id, id: z.optional(id) }),
  },
  takeover: {
    description: 'Silences the agent until a handback: {"by": "…"}',
    schema: payload({ by, id: z.optional(id) }),
  },
  staff_message: {
    description: 'Takes over and writes to the customer: {"by": "…", "text": "…"}',
    schema: payload({ by, text: filled(MAX_MESSAGE_LENGTH), id: z.optional(id) }),
  },
  handback: {
    description: 'Gives the conversation back to the agent, which reads the note: {"by": "…", "note": "…"}',
    schema: payload({ by, note: remark, id: z.optional(id) }),
  },
  budget: {
    description: 'Raises limits for this conversation: {"by": "…", "budget": {"usdPerConversation": 2}}',
    schema: payload({
      by,
      budget: payload({
        roundsPerTurn: limit,
        tokensPerTurn: limit,
        tokensPerConversation: limit,
        usdPerConversation: limit,
      }),
      id: z.optional(id),
    }),
  },
  interrupt: {
    description: 'Stops the turn under way. Takes no input.',
    schema: payload({ id: z.optional(id) }),
  },
  upgrade: {
    description: "Moves the conversation to the agent's current prompt and tools at its next turn. Takes no input.",
    schema: payload({ id: z.optional(id) }),
  },
};

export type SignalName = keyof typeof SIGNALS;
export type Payload<Name extends SignalName> = z.output<(typeof SIGNALS)[Name]['schema']>;

export type ValidSignal<Name extends SignalName = SignalName> = {
  [One in Name]: { name: One; id: string; payload: Payload<One> };
}[Name];

export interface MalformedSignal {
  name: string;
  id: string;
  problem: string;
  /** The sender's own id, if the signal may be right for a newer worker. Its verdict is left under that id. */
  sentAs?: string;
}

export type Signal = ValidSignal | MalformedSignal;

export function parsePayload<Name extends SignalName>(
  name: Name,
  raw: unknown,
): { payload: Payload<Name> } | { problem: string; hasUnknownKey: boolean } {
  const parsed = SIGNALS[name].schema.safeParse(raw);
  if (parsed.success) return { payload: parsed.data as Payload<Name> };
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join('.') || 'the payload'} ${message}`);
  const hasUnknownKey = parsed.error.issues.some(({ code }) => code === 'unrecognized_keys');
  return { problem: faults.join('; '), hasUnknownKey };
}

export function isSignalName(name: string): name is SignalName {
  return Object.hasOwn(SIGNALS, name);
}

export function senderIdIn(raw: unknown): string | undefined {
  return z.object({ id }).safeParse(raw).data?.id;
}
