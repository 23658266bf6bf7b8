import * as z from 'zod/mini';
import { ENDINGS } from './endings';
import {
  attributes,
  by,
  edit,
  files,
  id,
  NOT_BLANK,
  textOrBlank,
  limit,
  news,
  payload,
  remark,
  result,
  roles,
  score,
  text,
  time,
} from './signal-fields';

/** Every signal that a conversation takes. An `id` lets a retry be recognised. */
export const SIGNALS = {
  message: {
    description: 'A message from the customer: {"id": "…", "text": "…"}',
    schema: payload({ id, text: textOrBlank, files: z.optional(files) }).check(
      z.refine(({ text, files = [] }) => files.length > 0 || NOT_BLANK.test(text), {
        path: ['text'],
        error: 'must not be blank',
      }),
    ),
  },
  approval: {
    description: 'Decides a waiting call: {"toolUseId": "…", "decision": "approve" or "reject", "by": "…"}',
    schema: payload({
      toolUseId: id,
      decision: z.enum(['approve', 'reject'], 'must be "approve" or "reject"'),
      by,
      reason: remark,
      note: remark,
      input: z.optional(edit),
      version: z.optional(z.int('must be the version of the request')),
      roles: z.optional(roles),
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
    schema: payload({ by, text, id: z.optional(id) }),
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
  inform: {
    description: 'News from the backend: {"id": "…", "text": "…"}. "wake": false starts no turn, and "at" puts it off',
    schema: payload({
      text: news,
      wake: z.optional(z.boolean('must be true or false')),
      at: z.optional(time),
      id: z.optional(id),
    }),
  },
  follow_up_cancellation: {
    description: 'Cancels a follow-up that is not due yet: {"followUpId": "…"}',
    schema: payload({ followUpId: id, id: z.optional(id) }),
  },
  principal_update: {
    description: 'Merges attributes into the principal: {"attributes": {"tier": "gold"}}',
    schema: payload({ attributes, id: z.optional(id) }),
  },
  completion: {
    description: 'Ends a job: {"toolUseId": "…"} with "result", or "error" if nothing was changed, or "unknown": true',
    schema: payload({
      toolUseId: id,
      result: z.optional(result),
      error: z.optional(text),
      unknown: z.optional(z.literal(true, 'must be true')),
      id: z.optional(id),
    }).check(
      z.refine(
        ({ result, error, unknown }) => [result, error, unknown].filter((one) => one !== undefined).length === 1,
        'must have exactly one of result, error and unknown',
      ),
    ),
  },
  close: {
    description: 'Ends the conversation for good: {"outcome": "resolved", "unresolved" or "abandoned", "by": "…"}',
    schema: payload({
      outcome: z.enum(ENDINGS, 'must be "resolved", "unresolved" or "abandoned"'),
      by,
      note: remark,
      id: z.optional(id),
    }),
  },
  rating: {
    description: 'What the customer thought of it: {"score": 1 to 5, "comment": "…"}',
    schema: payload({ score, comment: remark, id: z.optional(id) }),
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
  [One in Name]: {
    name: One;
    id: string;
    payload: Payload<One>;
    /** An earlier release has judged it, and its history is being replayed. */
    hasEarlierRules?: true;
  };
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
