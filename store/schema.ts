import type { Generated, Kysely } from 'kysely';
import type { Outcome } from '../contract/events';
import type { MediaType } from '../contract/files';
import type { Pending } from '../contract/status';
import type { Verdict } from '../contract/verdicts';
import type { ArticleTables } from './articles/tables';
import type { GapTables } from './articles/gaps/tables';
import type { BroadcastTables } from './broadcasts/tables';
import type { ChannelTables } from './channels/tables';
import type { ControlTables } from './controls/tables';
import type { ReservationTables } from './ledger/reservations/tables';
import type { ReportTables } from './reports/tables';
import type { VisitorTables } from './visitors/tables';
import type { SpendingTables } from './spending/tables';

export interface ConversationRow {
  /** `tenantOf` its principal, which never changes. Its case, its tally and its tombstone have a copy. */
  tenant: string | null;
  id: string;
  agent: string;
  principal_id: string;
  principal: string;
  /** The principal that it had until its visitor was identified. */
  visitor: string | null;
  /** That visitor's id if they typed a code or are on a channel, and until when they then act for the customer. */
  admitted_id: string | null;
  admitted_until: string | null;
  created_at: string;
  last_offset: number;
  /** Everything that Claude has billed, given-up attempts included. */
  usage: string | null;
  /** The newest run that is sure to be this store's. `holdline_runs` may name another deployment's. */
  own_run_id: string | null;
  /** The fence: the run that may write, its newest snapshot, and the one model call that may stream. */
  run_id: string | null;
  revision: number;
  asking_step: number | null;
  asking_attempt: number;
  /** How many batches have been saved, and which was the last, as JSON. It shows up a restored backup. */
  last_save: string | null;
  /** The reply whose deltas readers have been shown, until it is kept or discarded. */
  streaming_reply: string | null;
  snapshot: string | null;
  status: string | null;
  handoff_since: string | null;
  /** When staff last acted in it, by the workflow's clock. Null unless its agent has office hours. */
  staff_seen_at: string | null;
  /** Whether the inbox holds something for staff that the workflow does not: a late finish, or a doubt. */
  inbox_has_more: 1 | null;
  /** When its next follow-up is due, or its next job expires. */
  due_at: string | null;
  /** Offsets of events to deliver, as JSON. Only `closeOutboxes` leaves any, and the next dispatch drains them. */
  outbox: string | null;
  /** How far its events have been dispatched to the members of `notify`. Null until its agent has one. */
  dispatched_offset: number | null;
  /** Whether there are events after that. Deltas that share a commit do not set it: another event ends their stream. */
  needs_dispatch: 1 | null;
  /** The calls whose outcome was corrected after Claude had read it, as JSON. */
  corrections: string | null;
  /** The span of the turn under way, as JSON. Null unless a worker has a tracer provider. */
  trace: string | null;
  /** The channel that it came by. Then it has a row in `holdline_threads`. */
  channel: string | null;
}

/** What is needed to append to a reply that is streaming. */
export const FENCE_COLUMNS = ['id', 'last_offset', 'run_id', 'asking_step', 'asking_attempt'] as const;
export type FenceRow = Pick<ConversationRow, (typeof FENCE_COLUMNS)[number]>;

export interface EntryRow {
  id: string;
  parent_id: string | null;
  root_id: string;
  depth: number;
  /** A `summary` is an assistant message that replaces everything before it in Claude's context. */
  kind: 'root' | 'message' | 'summary';
  json: string;
}

export interface CallRow {
  tool_use_id: string;
  entry_id: string;
  /** The `tool_use` block. */
  block: string;
  /** The input that ran instead of the block's, if the approver changed it. */
  edit: string | null;
  /** What a decision that comes too late is told. */
  gate_closed: Verdict | null;
  /** Of the input that ran, and of the input that Claude gave. */
  fingerprint: string | null;
  asked_fingerprint: string | null;
  reviewed_at: string | null;
  started_at: string | null;
  /** The tool's, when the write started. Null if that was before the store had the column. */
  effect: string | null;
  /** The tool's `choice`, when the write started. */
  choice: string | null;
  /** The id of its reservation, and the digits of its amount, once the write has started. */
  reservation: string | null;
  amount: string | null;
  /** The member of staff who made the call, if Claude did not. */
  called_by: string | null;
  /** It was made for a visitor, and runs as them even once they are identified. */
  as_visitor: 1 | null;
  /** Where it searched, if it is a search of articles that has ended. */
  collection: string | null;
  /** When the newest attempt's timeout passes. */
  settled_at: string | null;
  /** When the outcome was declared unknown. */
  doubted_at: string | null;
  outcome: 'done' | 'failed' | null;
  content: string | null;
  /** What staff read in place of `content`, if the last `check` worded its refusal for them. */
  problem: string | null;
  /** What the tool's result told the workflow to do, as JSON. */
  directive: string | null;
  /** Which activity has last reached the user's code, and how often, as JSON. */
  attempts: string | null;
  /** When it turned out that the workflow had forgotten this write. */
  overruled_at: string | null;
  /** The job that the tool has started, as JSON. Its outcome comes with a completion. */
  job: string | null;
  /** The completion that won. */
  completion_id: string | null;
  /** What people were told of the call, if it was anything but `done`. */
  ending: Outcome | null;
  /** The customer's summary of the input that was last asked about or run. */
  customer_summary: string | null;
  /** What the member of staff who last decided gave as their reason. */
  reason: string | null;
}

/** Its name is only in its message's event. */
export interface FileRow {
  id: string;
  message_id: string;
  media_type: MediaType;
  size: number;
  /** Of an image: 1, or the number of its slices. */
  pages: number;
  data: Buffer;
  /** What Claude gets in place of a long image, as a JSON list in base64. They weigh about as much as the whole. */
  slices: string | null;
}

/** What the staff's queue sorts and filters a conversation by. See `cases/update-case.ts`. */
export interface CaseRow {
  number: Generated<number>;
  tenant: string | null;
  agent: string;
  principal_id: string;
  /** Of the last event that says something. */
  active_at: string;
  active_offset: number;
  /** The last event that makes it unread. */
  news_offset: number;
  /** How far its words are in `holdline_words`. */
  indexed_offset: number;
  /** Of the oldest item that waits for staff. */
  decision_since: string | null;
  handoff_since: string | null;
  /** Whether its handoff is. */
  is_urgent: 1 | null;
  /** When staff last wrote, and when there was first more for them to answer. */
  answered_at: string | null;
  asked_at: string | null;
  /** Since when it has needed a decision, or an answer from staff. */
  waiting_since: Generated<string | null>;
  /** Its places in the queue's two orders. Urgent cases lead both. */
  waiting_key: Generated<string>;
  activity_key: Generated<string>;
  /** A broadcast began it, and nothing else has happened in it. */
  is_silent: 1 | null;
  /** When a broadcast last came, unless the customer has written since. */
  broadcast_at: string | null;
  claimed_by: string | null;
  claimed_at: string | null;
}

/**
 * One event on its way to one member of `notify`. The row goes once the member has heard it. That of a change of a
 * control has `NO_CONVERSATION`, and the change's number as its position.
 */
export interface DeliveryRow {
  position: number;
  /** A channel's delivery covers all the events after this one, up to `position`. */
  after_position: number | null;
  /** Its conversation's. */
  agent: string;
  member: string;
  /** When it was first due, or was last asked for again. */
  since: string;
  /** Those that have begun since then. */
  attempts: number;
  error: string | null;
  /** When its next attempt may begin. Null once it has been given up. */
  check_at: string | null;
  given_up_at: string | null;
}

/** One of a member's two queues of deliveries, while attempts from it fail. All workers go by it. */
export interface BackoffRow {
  agent: string;
  member: string;
  /** Deliveries that have had no attempt, or those that have. */
  queue: 'first' | 'retry';
  /** Since the last success. */
  failures: number;
  /** When the next attempt may begin, if the queue is down. */
  probe_at: string;
  /** The receiver has asked for no attempt before this. */
  held_until: string | null;
}

/** A message in Slack that follows a request, an unknown outcome or a handoff. */
export interface SlackCardRow {
  kind: 'approval' | 'unknown_outcome' | 'handoff';
  /** The call's id, or when the handoff began. */
  subject: string;
  channel: string;
  /** Slack's id of the message, once it is posted. */
  ts: string | null;
  /** When a post began that Slack has not answered, and that may have got through. */
  unsure_since: string | null;
  /** To the case at the desk. */
  link: string;
  /** A hash of what Slack shows. Null while that is not known. */
  drawn: string | null;
  /** Whether it may show something that has yet to end. */
  is_open: 0 | 1;
  /** The last event to which the channel's attention was drawn. */
  reminded_offset: number;
  /** Who is sending it to Slack. A time with no claimant is Slack's `Retry-After`. */
  claimed_by: string | null;
  claimed_until: string | null;
}

type Part<Row> = Row & { conversation_id: string };

export interface Tables
  extends
    VisitorTables,
    ArticleTables,
    BroadcastTables,
    ChannelTables,
    ControlTables,
    SpendingTables,
    GapTables,
    ReportTables,
    ReservationTables {
  holdline_migrations: { name: string };
  /** The workers that hold a `LifeLock`, or did so until they died. */
  holdline_workers: { id: string; task_queue: string };
  holdline_agents: { name: string };
  /** Which worker does its team's chores, and until when, in milliseconds by the database's clock. */
  holdline_leads: { team: string; worker_id: string; ends_at: number };
  /** Which worker serves an agent, and until when. */
  holdline_agent_leases: {
    agent: string;
    worker_id: string;
    task_queue: string;
    ends_at: string;
    /** Set by a worker that stops. Any other lease that has ended has only run out. */
    stopped_at: string | null;
    takes_files: 0 | 1 | null;
    staff_tools: string | null;
    /** A `Controllable`, as JSON. */
    controls: string | null;
  };
  /** All that stays of an erased conversation. `runs` and `side_workflows` list what Temporal has yet to delete. */
  holdline_erasures: {
    id: string;
    tenant: string | null;
    at: string;
    erased_by: string;
    runs: string | null;
    side_workflows: string | null;
    /** These two are the conversation's. Null if it was erased before the store had the columns. */
    own_run_id: string | null;
    created_at: string | null;
  };
  holdline_runs: Part<{ run_id: string }>;
  /** Its jobs, and the user's workflows that those jobs start. Each is noted before it starts. */
  holdline_side_workflows: Part<{ workflow_id: string }>;
  holdline_conversations: ConversationRow;
  holdline_cases: Part<CaseRow>;
  /** Who has read all of a case's news. More news removes its rows. */
  holdline_reads: { case_number: number; staff_id: string };
  /** `tenant` is empty for staff who have none. */
  holdline_staff: { tenant: string; id: string; name: string; staff_only: number };
  /** Staff who are signed in, whose `sealed` only the servers can open, and visitors who have a credential. */
  holdline_sessions: { id: string; sealed: string; expires_at: string };
  holdline_entries: Part<EntryRow>;
  /** The spans that another process may go on from. `position` is the first event that belongs to one. */
  holdline_spans: Part<{ key: string; position: number | null; traceparent: string }>;
  holdline_rounds: Part<{ id: string; report: string }>;
  holdline_calls: Part<CallRow>;
  holdline_deliveries: Part<DeliveryRow>;
  holdline_backoffs: BackoffRow;
  holdline_files: Part<FileRow>;
  holdline_slack_cards: Part<SlackCardRow>;
  holdline_events: Part<{ position: number; key: string | null; at: string; json: string }>;
  holdline_receipts: Part<{
    signal: string;
    id: string;
    position: number;
    run_id: string | null;
    verdict: Verdict | null;
    problem: string | null;
    payload: string | null;
  }>;
  /** What a client has sent, or was about to send, under each id. */
  holdline_signal_ids: Part<{ signal: string; id: string; digest: string }>;
  holdline_pending: Part<{
    tool_use_id: string;
    kind: Pending['kind'];
    waits_for: 'staff' | 'customer';
    since: string;
    /** Of an approval. */
    expires_at: string | null;
    json: string;
  }>;
}

export type Db = Kysely<Tables>;

/** One conversation, for reading. */
export interface Scope {
  db: Db;
  id: string;
}

/** One conversation, inside a transaction that holds its row's lock. Changes to `row` are saved with it. */
export interface Locked extends Scope {
  row: ConversationRow;
}
