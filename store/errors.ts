import { CodedError } from '../contract/coded-error';
import { CODES } from '../contract/codes';

export class UnknownConversationError extends CodedError {
  override name = 'UnknownConversationError';
  readonly code = 'unknown_conversation';

  constructor(readonly conversationId: string) {
    super(CODES.unknown_conversation.words(conversationId));
  }
}
