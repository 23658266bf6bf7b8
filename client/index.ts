export type { ConversationEvent } from '../contract/events';
export { connect, type Client, type ConnectOptions, type ConversationSummary } from './client';
export type { Conversation, ConversationStatus, Decision, Resolution, Ruling } from './conversation';
export { InvalidInputError } from './errors';
export type { InboxItem } from '../store/pending';
export { UnknownConversationError } from '../store/errors';
