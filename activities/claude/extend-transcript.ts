import type { Agent } from '../../agent/define-agent';
import type { Unread } from '../../contract/transcript';
import type { EntryRow, Scope } from '../../store/schema';
import { copyId, nextEntry, readBranch } from '../../store/transcript';
import { freeze, readRoot, type Root } from './freeze';
import { openServerCalls, withoutThinking, type Block, type Message } from './messages';
import { userContent } from './user-content';

/** What Claude is about to read. */
export interface ClaudeContext {
  root: Root;
  messages: Message[];
  head: EntryRow;
  /** The end of the branch before this round. */
  storedHead: string | null;
  /** The entries that are stored if the round succeeds. */
  unsaved: EntryRow[];
  hasSummary: boolean;
  hasOpenCall: boolean;
  /** Those that the reply has yet to finish. */
  serverCalls: Block[];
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
  const tail = sinceLastText(branch);
  let serverCalls = openServerCalls(tail.flatMap(({ message }) => message.content));
  const awaitsResults = tail.at(-1)?.message.content.some(({ type }) => type === 'tool_use');
  const continuesReply =
    transcript.messages.length === 0 && !transcript.upgrade && (content.length === 0 || awaitsResults);

  // An open server call may be followed by the results of the calls beside it, and by nothing else. If its
  // turn ended before it could finish, the chain goes on from copies of the entries since, without the call.
  if (serverCalls.length > 0 && !continuesReply) {
    const spoilt = tail.slice(
      tail.findIndex(({ message }) => message.content.some((block) => serverCalls.includes(block))),
    );
    branch.splice(-spoilt.length);
    let parent_id = spoilt[0]?.entry.parent_id ?? null;
    for (const { entry, message } of spoilt) {
      const rest = withoutThinking(message.content).filter((block) => !serverCalls.includes(block));
      parent_id = add({
        ...entry,
        id: copyId(entry.id, roundId),
        parent_id,
        json: JSON.stringify({ ...message, content: rest }),
      }).id;
    }
    serverCalls = [];
  }

  let head = branch.at(-1);
  let root: Root;
  if (head && !transcript.upgrade) {
    root = await readRoot(scope, head.root_id);
  } else {
    const old = head && {
      root: await readRoot(scope, head.root_id),
      blocks: [...messagesOf(branch, head.root_id).flatMap((message) => message.content), ...content],
    };
    root = freeze(agent, old);
    head = add(nextEntry(head, `${roundId}:root`, 'root', root));
  }
  if (content.length > 0) head = add(nextEntry(head, `${roundId}:user`, 'message', { role: 'user', content }));

  return {
    root,
    messages: messagesOf(branch, head.root_id),
    head,
    storedHead: transcript.head,
    unsaved,
    hasSummary: branch[0]?.kind === 'summary',
    hasOpenCall: transcript.hasOpenCall || serverCalls.length > 0,
    serverCalls,
    talks: agent.whileWaiting === 'talk',
  };
}

/** No server call stays open across a customer's words, so only what follows the last of them is searched. */
function sinceLastText(branch: EntryRow[]): { entry: EntryRow; message: Message }[] {
  const tail = [];
  for (const entry of branch.toReversed()) {
    if (entry.kind === 'root') break;
    const message = JSON.parse(entry.json) as Message;
    if (message.role === 'user' && message.content.some(({ type }) => type === 'text')) break;
    tail.unshift({ entry, message });
  }
  return tail;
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
