import type { Snapshot } from '../../contract/state';
import type { Handoff } from '../../contract/status';
import { quietenNews } from './news';
import { emit, type State } from './state';

/** Claude reads at most this many messages at once. If there are more, the oldest are skipped, and the customer is told. */
const UNREAD_MESSAGES = 200;

export const isFromCustomer = (key: string) => key.startsWith('message:');

export function isWithHuman({ handoff }: Snapshot): boolean {
  return handoff !== null && !handoff.agentGoesOn;
}

/** Whether Claude may not speak, so that fixed notices have to. */
export function isSilenced(state: Snapshot): boolean {
  return state.closed || isWithHuman(state);
}

export function handOff(state: State, handoff: Omit<Handoff, 'since'>, now: number): void {
  const { cause, by, reason } = handoff;
  const before = state.handoff;
  // Staff who have been asked for are not asked again, and whoever has taken the conversation keeps it.
  if (by ? by === before?.by : isWithHuman(state) || (before && handoff.agentGoesOn)) return;
  state.handoff = { ...handoff, reason: reason ?? before?.reason, since: before?.since ?? new Date(now).toISOString() };
  emit(state, { type: 'handoff', cause, by, reason, since: state.handoff.since });
  if (cause === 'agent' || cause === 'check') emit(state, { type: 'notice', kind: 'handoff' });
  if (state.turn && isWithHuman(state)) state.turn.stopping = 'handoff';
}

/** When the agent's `handoffReminder` would be due, for a handoff that has no reminder yet. */
export function reminderToSet({ handoff, settings }: Snapshot): string | undefined {
  if (!handoff || handoff.by || handoff.remindAt || !settings?.handoffReminder) return undefined;
  return new Date(Date.parse(handoff.since) + settings.handoffReminder).toISOString();
}

/** `Infinity` if no reminder is to come. */
export function reminderDueAt({ handoff }: Snapshot): number {
  return handoff?.remindAt && !handoff.reminded ? Date.parse(handoff.remindAt) : Infinity;
}

export function remindOfHandoff(state: State, now: number): void {
  const { handoff } = state;
  if (!handoff || reminderDueAt(state) > now) return;
  handoff.reminded = true;
  emit(state, { type: 'handoff_reminder', cause: handoff.cause, since: handoff.since, reason: handoff.reason });
}

/** Staff have answered the waiting messages and news, so Claude will read those but not be prompted by them. */
export function addStaffMessage(state: State, id: string, by: string, now: number): void {
  handOff(state, { cause: 'staff', by }, now);
  quietenNews(state);
  addUnread(state, [...state.queue.splice(0), `staff_message:${id}`]);
}

/** The agent speaks at once only if the customer had the last word. */
export function handBack(state: State, id: string): void {
  state.handoff = null;
  const staffAnswered = state.transcript.messages.some((key) => key.startsWith('staff_message:'));
  const isOwed = state.owesAnswer || state.turn?.stopping === 'handoff';
  const isUnanswered = state.queue.length > 0 || (isOwed && !staffAnswered);
  if (isUnanswered) state.queue.push(`handback:${id}`);
  else addUnread(state, [`handback:${id}`]);
}

export function addUnread({ transcript }: State, messages: string[]): void {
  const unread = [...transcript.messages, ...messages];
  transcript.messages = unread.slice(-UNREAD_MESSAGES);
  const skipped = unread.length - transcript.messages.length;
  if (skipped > 0) transcript.skipped = (transcript.skipped ?? 0) + skipped;
}
