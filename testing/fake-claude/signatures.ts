import { createHash, hash } from 'node:crypto';
import { contextOf, refuseIf, type Block, type Located, type Request } from './request';

const withoutMarkers = (value: unknown) =>
  JSON.stringify(value, (key, part: unknown) => (key === 'cache_control' ? undefined : part));

/**
 * Each thinking block with the signature that it must have: a digest of its own text, and one of the prompt, the tools,
 * the earlier messages and the thinking before it. Invented: the order of keys and tools counts, as it does for the cache.
 */
function* signatures({ system, tools, messages }: Request): Generator<[Located, own: string, prefix: string]> {
  const prefix = createHash('sha256').update(withoutMarkers([system, tools]));
  let sameReply: Block[] = [];
  for (const located of contextOf(messages)) {
    const { block, role } = located;
    if (block.type === 'thinking') {
      const digest = prefix.copy().digest('base64url').slice(0, 16);
      yield [located, hash('sha256', String(block.thinking), 'base64url').slice(0, 8), digest];
      prefix.update(digest);
    } else if (role === 'assistant') {
      sameReply.push(block);
    } else {
      prefix.update(withoutMarkers([sameReply, block]));
      sameReply = [];
    }
  }
}

/** Signs the thinking blocks of the reply to `request`. */
export function sign(request: Request, content: Block[]): void {
  const messages = [...request.messages, { role: 'assistant' as const, content }];
  for (const [{ block, index }, own, prefix] of signatures({ ...request, messages })) {
    if (index === request.messages.length) block.signature = `${own}.${prefix}`;
  }
}

export function checkSignatures(request: Request): void {
  for (const [{ block, path }, own, prefix] of signatures(request)) {
    const [givenOwn, givenPrefix] = block.signature?.split('.') ?? [];
    const invalid = `${path}: Invalid \`signature\` in \`thinking\` block`;
    refuseIf(!givenPrefix, invalid);
    refuseIf(
      givenOwn !== own,
      `${path}: \`thinking\` or \`redacted_thinking\` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response.`,
    );
    refuseIf(
      givenPrefix !== prefix,
      `${invalid}. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
    );
  }
}
