export { connect, type Client, type ConnectOptions, type ConversationSummary } from './client';
export type { Conversation, ConversationStatus, Decision, Resolution, Ruling } from './conversation';
export { InvalidInputError } from './errors';
export type { ConversationEvent } from '../store/events';
export type { InboxItem } from '../store/pending';
export { UnknownConversationError } from '../store/errors';
