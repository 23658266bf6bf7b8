import type Anthropic from '@anthropic-ai/sdk';
import type { Citation } from '../../contract/events';
import type { RoundReport, Transcript } from '../../contract/transcript';
import { isNestedTooDeeply, MAX_DEPTH } from '../nesting';
import { cut, isBlank } from '../text';

export type ReplyBlock = Anthropic.Beta.BetaContentBlock;

/** Bounds what one reply can put into workflow state. */
const MAX_CALLS = 64;
const MAX_NAME_LENGTH = 128;

export interface Reply extends Pick<Transcript, 'container'> {
  kind: 'reply';
  content: ReplyBlock[];
  text: string;
  citations: Citation[];
  paused: boolean;
  summarises: boolean;
}

/** Decides whether a response may enter the transcript. One that may not is discarded whole. */
export function readReply(message: Anthropic.Beta.BetaMessage): Reply | Exclude<RoundReport, { kind: 'reply' }> {
  const stop = message.stop_reason;
  switch (stop) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
    case 'pause_turn':
    case 'compaction':
      break;
    case 'max_tokens':
    case 'schema_enforcement_failed':
    case 'model_context_window_exceeded':
      return { kind: 'cut', cut: stop };
    case 'refusal':
      return { kind: 'refused' };
    default:
      return unusable(`stopped for a reason that Holdline does not know: ${cut(String(stop), 100)}`);
  }

  // The API sometimes sends a blank text block, and refuses to take one back.
  const content = message.content.filter((block) => block.type !== 'text' || !isBlank(block.text));
  const calls = content.filter((block) => block.type === 'tool_use');
  const texts = message.content.filter((block) => block.type === 'text');
  const text = texts.map((block) => block.text).join('');
  const paused = stop === 'pause_turn' || stop === 'compaction';

  if (calls.length > 0 && stop !== 'tool_use') return unusable(`called a tool but stopped with ${stop}`);
  if (calls.length > MAX_CALLS) return unusable(`made more than ${MAX_CALLS} calls at once`);
  if (calls.some(({ name }) => name.length > MAX_NAME_LENGTH)) return unusable('made a malformed call');
  if (isNestedTooDeeply(content)) return unusable(`nested its reply over ${MAX_DEPTH} levels deep`);
  if (paused ? content.length === 0 : calls.length === 0 && isBlank(text)) return unusable('said nothing');

  return {
    kind: 'reply',
    content,
    text: isBlank(text) ? '' : text,
    citations: citationsOf(texts),
    paused,
    summarises: content.some((block) => block.type === 'compaction' && block.content !== null),
    container: message.container ? { id: message.container.id, expiresAt: message.container.expires_at } : undefined,
  };
}

function unusable(what: string) {
  return { kind: 'failed', cause: { message: `Claude ${what}.` } } as const;
}

function citationsOf(texts: Anthropic.Beta.BetaTextBlock[]): Citation[] {
  const all = texts
    .flatMap((block) => block.citations ?? [])
    .map((citation): Citation => {
      if ('url' in citation) return { title: citation.title ?? citation.url, url: citation.url };
      if ('source' in citation) return { title: citation.title ?? citation.source };
      return { title: citation.document_title ?? 'Document' };
    });
  return [...new Map(all.map((citation) => [citation.url ?? citation.title, citation])).values()];
}
