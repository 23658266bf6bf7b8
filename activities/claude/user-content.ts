import type Anthropic from '@anthropic-ai/sdk';
import { readMessages } from '../../store/event-log';
import type { EventBody } from '../../store/events';
import { readCall, toolUseOf } from '../../store/ledger';
import type { CallRow, Scope } from '../../store/schema';
import type { Result, Unread } from '../../workflows/state';
import type { Content } from '../tools/content';
import type { Block } from './messages';

const STILL_RUNNING = 'Not done yet: it is waiting for a person. Its result will follow.';
/** Older unread messages stay in the event log only, so that a flood cannot make a request that is too long. */
const MAX_TEXT_LENGTH = 400_000;

/** The next user message: results first, then what the customer and staff wrote. */
export async function userContent(scope: Scope, { results, running, messages }: Unread): Promise<Block[]> {
  const closed = await Promise.all(
    results.map(async (result) => resultBlock(result, await readCall(scope, result.toolUseId))),
  );
  const open = running.map((id): Block => ({
    type: 'tool_result',
    tool_use_id: id,
    status: 'running',
    content: STILL_RUNNING,
  }));
  const texts = (await readMessages(scope, messages)).flatMap(textOf);
  let length = texts.reduce((sum, text) => sum + text.length, 0);
  while (length > MAX_TEXT_LENGTH) length -= texts.shift()?.length ?? 0;
  return [...closed, ...open, ...texts.map((text): Block => ({ type: 'text', text: text.toWellFormed() }))];
}

/** Staff speak inside a tag that the customer cannot write. */
const escape = (text: string) => text.replace(/<(?=[\s/]*staff)/gi, '&lt;');

function textOf(event: EventBody): string[] {
  const fromStaff = (text: string) => [`<staff>${escape(text)}</staff>`];
  switch (event.type) {
    case 'message':
      return [escape(event.text)];
    case 'staff_message':
      return fromStaff(`A member of staff wrote to the customer: ${event.text}`);
    case 'handback':
      return fromStaff(
        `Staff handed the conversation back to you.${event.note ? ` Their note to you: ${event.note}` : ''}`,
      );
    default:
      return [];
  }
}

function resultBlock(result: Result, call: CallRow): Anthropic.Beta.BetaToolResultBlockParam {
  const { toolset_name } = toolUseOf(call);
  const remarks = [
    call.edit && `The approver changed the input. The tool ran with: ${call.edit}`,
    result.reason,
  ].flatMap((remark) => (remark ? escape(remark).toWellFormed() : []));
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

function contentOf({ outcome, twin, withheld, wait }: Result, call: CallRow): Content {
  if (wait) return 'The wait is over. Whatever is new is in this message. Answer the customer now.';
  if (twin) {
    return `Not run again: call ${twin} asked for the same thing, and is still open or has succeeded. Go by that call's result, and do not ask again.`;
  }
  switch (outcome) {
    case 'rejected':
      return 'The request was rejected, so it was not carried out. Tell the customer, and do not ask again.';
    case 'expired':
      return 'Nobody decided on the request in time, so it expired and was not carried out. Tell the customer.';
    case 'withdrawn':
      return 'The customer withdrew the request, so it was not carried out.';
    case 'interrupted':
      return 'The turn was interrupted, so this call was not carried out. Make it again only if the customer still wants it.';
    case 'done':
    case 'failed':
    case 'repeated':
      if (!withheld && call.content) return JSON.parse(call.content) as Content;
      return `The call ${outcome === 'failed' ? 'failed' : 'succeeded'}, but its output could not be passed on.`;
  }
}
