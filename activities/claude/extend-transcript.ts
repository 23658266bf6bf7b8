import type { Agent } from '../../agent/define-agent';
import type { EntryRow, Scope } from '../../store/schema';
import { nextEntry, readBranch } from '../../store/transcript';
import type { Unread } from '../../workflows/state';
import { freeze, readRoot, type Root } from './freeze';
import { openServerCalls, withoutThinking, type Message } from './messages';
import { userContent } from './user-content';

/** What Claude is about to read. */
export interface ClaudeContext {
  root: Root;
  messages: Message[];
  head: EntryRow;
  /** The entries that are stored if the round succeeds. */
  unsaved: EntryRow[];
  hasSummary: boolean;
  hasOpenCall: boolean;
talks: boolean;
}

/** Loads the transcript and adds what Claude has not read. Stores nothing. */
export async function extendTranscript(
  scope: Scope,
  roundId: string,
  agent: Agent,
  transcript: Unread,
): Promise<ClaudeContext> {
  const branch = transcript.head ? await readBranch(scope, transcript.head, 'context') : [];
  const unsaved: EntryRow[] = [];
  const add = (entry: EntryRow) => {
    branch.push(entry);
    unsaved.push(entry);
    return entry;
  };

  const content = await userContent(scope, transcript);
  let head = branch.at(-1);
  const lastReply = head && (JSON.parse(head.json) as Message);
  let serverCalls = lastReply ? openServerCalls(lastReply) : [];

  // An open server call may be followed by the results of the calls beside it, and by nothing else. If its
  // turn ended before it could finish, the chain goes on from a copy of that reply without the call.
  const continuesReply =
    transcript.messages.length === 0 &&
    (content.length === 0 || lastReply?.content.some(({ type }) => type === 'tool_use'));
  if (head && lastReply && serverCalls.length > 0 && (!continuesReply || transcript.upgrade)) {
    const rest = withoutThinking(lastReply.content).filter((block) => !serverCalls.includes(block));
    branch.pop();
    head = add({ ...head, id: `${roundId}:copy`, json: JSON.stringify({ ...lastReply, content: rest }) });
    serverCalls = [];
  }

  let root: Root;
  if (head && !transcript.upgrade) {
    root = await readRoot(scope, head.root_id);
  } else {
    const old = head && { root: await readRoot(scope, head.root_id), blocks: [...messagesOf(branch, head.root_id).flatMap((message) => message.content), ...content] };
root = freeze(agent, old);
    head = add(nextEntry(head, `${roundId}:root`, 'root', root));
  }
  if (content.length > 0) head = add(nextEntry(head, `${roundId}:user`, 'message', { role: 'user', content }));

  return {
    root,
    messages: messagesOf(branch, head.root_id),
    head,
    unsaved,
    hasSummary: branch[0]?.kind === 'summary',
    hasOpenCall: transcript.hasOpenCall || serverCalls.length > 0,
talks: agent.whileWaiting === 'talk',
  };
}

/** Thinking from under an earlier root is bound to that root, and has to be left out. */
function messagesOf(branch: EntryRow[], rootId: string): Message[] {
  return branch
    .filter(({ kind }) => kind !== 'root')
    .map(({ json, root_id }) => {
      const message = JSON.parse(json) as Message;
      return root_id === rootId ? message : { ...message, content: withoutThinking(message.content) };
    })
    .filter(({ content }) => content.length > 0);
}
