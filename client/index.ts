export type { ConversationEvent } from '../contract/events';
export type { AttachedFile } from '../contract/files';
export { connect, type Client, type ConnectOptions, type ConversationSummary } from './client';
export type { Ruling } from './ask-for-verdict';
export type { Completion, Conversation, Decision, News, Resolution } from './conversation';
export type { Desk, DeskOptions } from './desk';
export type { FileInput } from './files/prepare-files';
export type { ConversationStatus } from './status';
export {
  ClosedError,
  IdTakenError,
  InvalidInputError,
  OutdatedWorkerError,
  QueueFullError,
  UnreachableError,
} from './errors';
export type { InboxItem } from '../store/pending';
export { UnknownConversationError } from '../store/errors';
export type { Case, CaseCounts, CaseFilter, CaseOrder, CasePage, CaseView, Claim } from './cases';
