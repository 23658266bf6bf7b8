export class UnknownConversationError extends Error {
  override name = 'UnknownConversationError';

  constructor(readonly conversationId: string) {
    super(`There is no conversation ${JSON.stringify(conversationId)} in this store.`);
  }
}
