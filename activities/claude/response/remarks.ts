import type Anthropic from '@anthropic-ai/sdk';
import type { Request } from '../request/build-request';
import { textOf } from './loose';

/**
 * Some models put what they write before a call, such as `wait`, into a thinking block. With these settings, that is
 * the only thinking that has text. With any other, it cannot be told from reasoning, which no customer may see.
 */
function returnsOnlyRemarks({ thinking }: Request): boolean {
  if (thinking?.type === 'between_tools') return true;
  return thinking !== undefined && 'display' in thinking && thinking.display === 'updates';
}

/** What Claude said to the customer in the thinking block before the call that `message` ends with. */
export function remarkBeforeCall(request: Request, { content, model }: Anthropic.Beta.BetaMessage): string {
  const block = content.at(-2);
  // Another model may think by other settings.
  const hasFallenBack =
    content.some(({ type }) => type === 'fallback') || (request.fallbacks && model !== request.model);
  return block?.type === 'thinking' && returnsOnlyRemarks(request) && !hasFallenBack ? textOf(block.thinking) : '';
}
