import { changeRoot } from '../adapt/change-root';
import { mediaIn } from '../adapt/refused-media';
import { messagesOf, type ClaudeContext } from '../../transcript/context';

/** The API wants citations on for all of a request's documents or for none, so attached PDFs follow those of tools. */
export function matchCitations(context: ClaudeContext, roundId: string): ClaudeContext {
  const { root, files = [] } = context;
  if (![...files].some(([, { type }]) => type === 'document')) return context;
  const citesFiles = mediaIn(messagesOf(context)).some(
    ({ medium }) => medium.type === 'document' && medium.citations?.enabled,
  );
  return citesFiles === (root.citesFiles ?? false) ? context : changeRoot(context, { ...root, citesFiles }, roundId);
}
