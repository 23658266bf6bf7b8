import type { EntryRow } from '../../store/schema';
import type { Root } from './freeze';
import { textBlock, type Block, type Message } from './messages';

/** What Claude is about to read. */
export interface ClaudeContext {
  root: Root;
  /** What it has read before. */
  history: Message[];
  /** The results that are new to it. */
  results: Block[];
  /** The messages from the customer and staff that are new to it. */
  texts: string[];
  /** The entry that ends `history`. */
  head: EntryRow;
  /** The end of the branch before this round. */
  storedHead: string | null;
  /** The entries up to `head` that are stored if the round succeeds. */
  unsaved: EntryRow[];
  hasSummary: boolean;
  hasOpenCall: boolean;
  /** Those that the reply has yet to finish. */
  serverCalls: Block[];
  talks: boolean;
}

/** The next user message, if anything is new. The API wants results ahead of any text. */
export function newMessageOf({ results, texts }: ClaudeContext): Message | undefined {
  const content = [...results, ...texts.map(textBlock)];
  return content.length > 0 ? { role: 'user', content } : undefined;
}

export function messagesOf(context: ClaudeContext): Message[] {
  const message = newMessageOf(context);
  return message ? [...context.history, message] : context.history;
}
