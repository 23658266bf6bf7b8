export { createChat, type ChatOptions, type HoldlineChat } from './create-chat';
export type { CallInput, CallPart, HoldlineMessage, MessageMetadata } from './message';
