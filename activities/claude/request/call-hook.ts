import type { Agent, Principal } from '../../../agent';
import type { HookContext } from '../../../agent/hooks';
import type { ConversationRow } from '../../../store/schema';
import { CONVERSATION_ID, inSpan } from '../../../tracing/spans';
import { withinTime } from '../../within-time';

/** Runs one of the hooks that a round waits for. */
export function callHook(
  { hookTimeout }: Agent,
  row: ConversationRow,
  name: 'context' | 'checkReply',
  hook: (context: HookContext) => unknown,
): Promise<unknown> {
  const principal = JSON.parse(row.principal) as Principal;
  return inSpan(`holdline ${name}`, { attributes: { [CONVERSATION_ID]: row.id } }, () =>
    withinTime(hookTimeout, `The ${name} hook`, (abortSignal) =>
      hook({ principal, conversationId: row.id, abortSignal }),
    ),
  );
}
