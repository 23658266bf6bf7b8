export type { ApprovalRequest } from '../contract/approvals';
export type { ConversationEvent, Outcome } from '../contract/events';
export type { AttachedFile } from '../contract/files';
export type { Principal } from '../contract/principal';
export type { ConversationState, FollowUp, Handoff, Job, Pending } from '../contract/status';
export type { Verdict } from '../contract/verdicts';
export { connect, type Client, type ConnectOptions, type ConversationSummary } from './client';
export type { Ruling } from './ask-for-verdict';
export type { Completion, Conversation, Decision, News, Resolution } from './conversation';
export type { Desk, DeskOptions } from './desk';
export type { FileInput } from './files/prepare-files';
export { RedactionError } from './redaction/redact-text';
export type { Redactor } from './redaction/redactors';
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
