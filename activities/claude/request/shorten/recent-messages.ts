import { openServerCalls, textBlock, withoutThinking, type Block, type Message } from '../../transcript/messages';
import { cutMiddle, cutResult, sizeOf } from './size';

/** Blocks that the API only takes together: a call, its results, and the calls that it makes. Or a single block. */
type Group = Block[];

export const LEFT_OUT_REPLY: Message = { role: 'assistant', content: [textBlock('[Left out.]')] };
const GO_ON: Message = { role: 'user', content: [textBlock('[Go on with your reply.]')] };

/**
 * The end of `history` that fits in about `room` bytes, and every call that is still open. `isFollowed` says whether
 * a new user message comes after it.
 */
export function recentMessages(history: Message[], room: number, isFollowed: boolean): Message[] {
  const copies = history.map(({ role, content }) => ({
    role,
    content: withoutThinking(content).flatMap((block) => copyOf(block, room)),
  }));
  const kept = chooseBlocks(groupsOf(copies.flatMap(({ content }) => content)), room);
  const messages = copies
    .map(({ role, content }) => ({ role, content: content.filter((block) => kept.has(block)) }))
    .filter(({ content }) => content.length > 0);
  return withValidTurns(messages, isFollowed);
}

/** No block may take all the room. Citations go, since they point at what may be left out. */
function copyOf(block: Block, room: number): Block[] {
  switch (block.type) {
    case 'compaction':
      return [];
    case 'text':
      return [textBlock(cutMiddle(block.text, room))];
    case 'tool_use': {
      const fits = sizeOf(block) <= room / 2;
      return [fits ? block : { ...block, input: { cut: cutMiddle(JSON.stringify(block.input), room / 4) } }];
    }
    default:
      return [cutResult(block, room / 4)];
  }
}

/** Newest first, by each group's last block. */
function groupsOf(blocks: Block[]): Group[] {
  const groupsById = new Map<string, Group>();
  const groups = blocks.map((block) => {
    const parentId = parentIdOf(block);
    const group = (parentId === undefined ? undefined : groupsById.get(parentId)) ?? [];
    group.push(block);
    if ('id' in block) groupsById.set(block.id, group);
    return group;
  });
  return [...new Set(groups.toReversed())];
}

function parentIdOf(block: Block): string | undefined {
  if ('tool_use_id' in block) return block.tool_use_id;
  return 'caller' in block && block.caller && 'tool_id' in block.caller ? block.caller.tool_id : undefined;
}

function chooseBlocks(groups: Group[], room: number): Set<Block> {
  const kept = groups.filter(isOpen);
  let left = room;
  for (const group of groups.filter((one) => !isOpen(one))) {
    const size = sizeOf(group);
    // What a server tool gave cannot be cut, and should not push out all that came before it.
    if (['server_tool_use', 'mcp_tool_use'].includes(group[0]?.type ?? '') && size > room / 2) continue;
    if (left < room && size > left) break;
    left -= size;
    kept.push(group);
  }
  return new Set(kept.flat());
}

function isOpen(group: Group): boolean {
  const isEnded = (id: string) =>
    group.some((block) => block.type === 'tool_result' && block.tool_use_id === id && block.status !== 'running');
  return openServerCalls(group).length > 0 || group.some((block) => block.type === 'tool_use' && !isEnded(block.id));
}

/** The API would merge two user messages in a row, and takes a reply at the end only if a server call is open. */
function withValidTurns(messages: Message[], isFollowed: boolean): Message[] {
  const turns = messages.flatMap((message, index) => {
    const nextRole = messages[index + 1]?.role ?? (isFollowed ? 'user' : 'assistant');
    return message.role === 'user' && nextRole === 'user' ? [message, LEFT_OUT_REPLY] : [message];
  });
  const awaitsServer = openServerCalls(turns.flatMap(({ content }) => content)).length > 0;
  return !isFollowed && !awaitsServer && turns.at(-1)?.role === 'assistant' ? [...turns, GO_ON] : turns;
}
