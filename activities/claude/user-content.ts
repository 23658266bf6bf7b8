import type Anthropic from '@anthropic-ai/sdk';
import { readMessages } from '../../store/event-log';
import { readCall, toolUseOf } from '../../store/ledger';
import type { CallRow, Scope } from '../../store/schema';
import type { Result, Transcript } from '../../workflows/state';
import type { Content } from '../tools/content';
import type { Block } from './messages';

/** The next user message: results first, then what the customer wrote. */
export async function userContent(scope: Scope, { results, messages }: Transcript): Promise<Block[]> {
  const calls = await Promise.all(
    results.map(async (result) => resultBlock(result, await readCall(scope, result.toolUseId))),
  );
  const texts = (await readMessages(scope, messages)).flatMap((event): Block[] =>
    event.type === 'message' ? [{ type: 'text', text: event.text.toWellFormed() }] : [],
  );
  return [...calls, ...texts];
}

function resultBlock(result: Result, call: CallRow): Anthropic.Beta.BetaToolResultBlockParam {
  const { toolset_name } = toolUseOf(call);
  const remarks = [
    call.edit && `The approver changed the input. The tool ran with: ${call.edit}`,
    result.reason && `The approver says: ${result.reason.toWellFormed()}`,
  ].flatMap((remark) => remark || []);
  const content = contentOf(result, call);
  const succeeded = result.outcome === 'done' || (result.outcome === 'repeated' && !result.twin);

  return {
    type: 'tool_result',
    tool_use_id: result.toolUseId,
    content:
      typeof content === 'string'
        ? [content, ...remarks].join('\n\n')
        : [...content, ...remarks.map((text) => ({ type: 'text' as const, text }))],
    ...(!succeeded && { is_error: true }),
    ...(toolset_name && { toolset_name }),
  };
}

function contentOf({ outcome, twin, withheld }: Result, call: CallRow): Content {
  if (twin) {
    return `Not run again: call ${twin} asked for the same thing, and is still open or has succeeded. Go by that call's result, and do not ask again.`;
  }
  switch (outcome) {
    case 'rejected':
      return 'The request was rejected, so it was not carried out. Tell the customer, and do not ask again.';
    case 'expired':
      return 'Nobody decided on the request in time, so it expired and was not carried out. Tell the customer.';
    case 'interrupted':
      return 'The turn was interrupted, so this call was not carried out. Make it again only if the customer still wants it.';
    case 'done':
    case 'failed':
    case 'repeated':
      if (!withheld && call.content) return JSON.parse(call.content) as Content;
      return `The call ${outcome === 'failed' ? 'failed' : 'succeeded'}, but its output could not be passed on.`;
  }
}
