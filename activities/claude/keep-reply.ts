import { appendEvent } from '../../store/event-log';
import type { EventBody } from '../../store/events';
import { addCall } from '../../store/ledger';
import type { Locked } from '../../store/schema';
import { addEntries, nextEntry } from '../../store/transcript';
import type { RoundReport } from '../../workflows/turn';
import type { Attempt } from './attempt';
import type { ClaudeContext } from './extend-transcript';
import type { Reply } from './read-reply';

/** Adds the round to the transcript, its calls to the ledger, and both to what people see. */
export async function keepReply(
  locked: Locked,
  { roundId, replyId }: Attempt,
  context: ClaudeContext,
  reply: Reply,
): Promise<Extract<RoundReport, { kind: 'reply' }>> {
  const { content, text, citations, paused, container } = reply;
  const entry = nextEntry(context.head, `${roundId}:reply`, reply.summarises ? 'summary' : 'message', {
    role: 'assistant',
    content,
  });
  await addEntries(locked, [...context.unsaved, entry]);

  for (const event of serverToolEvents(content)) await appendEvent(locked, event);
if (text) {
    locked.row.streaming_reply = null;
    await appendEvent(locked, { type: 'reply', replyId, text, citations });
  }
  for (const block of reply.calls) {
    await addCall(locked, entry.id, block);
    await appendEvent(locked, { type: 'tool_called', toolUseId: block.id, tool: block.name, input: block.input });
  }
  const calls = reply.calls.map(({ id, name }) => ({ toolUseId: id, tool: name }));
  return { kind: 'reply', head: entry.id, calls, paused, ...(container && { container }) };
}

/** A server tool's failure comes inside a successful response, so this is where people get to see it. */
function serverToolEvents(content: Reply['content']): EventBody[] {
  return content.flatMap((block): EventBody[] => {
    if (block.type === 'server_tool_use') return [{ type: 'tool_called', toolUseId: block.id, tool: block.name, input: block.input }];
    if (!('tool_use_id' in block)) return [];
    const outcome = 'error_code' in Object(block.content) ? 'failed' : 'done';
    return [{ type: 'tool_finished', toolUseId: block.tool_use_id, tool: block.type.replace(/_tool_result$/, ''), outcome }];
  });
}
