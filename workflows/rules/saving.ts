import type { Draft, Entry } from '../../contract/journal';
import type { Snapshot } from '../../contract/state';

/*
 * When the workflow saves, and with which kind of activity, is part of every history. It depends on this file alone,
 * so that a new field elsewhere cannot change how an open conversation replays.
 */

/**
 * A local activity is quicker, but is undone with its workflow task, so it cannot carry what a person relies on.
 * A batch is saved by an ordinary activity if any of its entries needs one. `local` therefore never changes a batch.
 */
const SAVED_BY: Record<Draft['type'], 'local' | 'ordinary'> = {
  message: 'local',
  turn_ended: 'local',
  notice: 'ordinary',
  tool_finished: 'ordinary',
  approval_requested: 'ordinary',
  approval_reminder: 'ordinary',
  decision: 'ordinary',
  outcome_unknown: 'ordinary',
  resolution: 'ordinary',
  job_started: 'ordinary',
  completion: 'ordinary',
  news: 'ordinary',
  follow_up_set: 'ordinary',
  follow_up_cancelled: 'ordinary',
  principal_updated: 'ordinary',
  withdrawal: 'ordinary',
  handoff: 'ordinary',
  handoff_reminder: 'ordinary',
  staff_message: 'ordinary',
  handback: 'ordinary',
  budget_raised: 'ordinary',
  closed: 'ordinary',
  rated: 'ordinary',
  signal_ignored: 'ordinary',
};

/** Keeps a batch far below Temporal's payload limit. */
const BATCH_LENGTH = 150_000;

export function canBeSavedLocally(entries: Entry[]): boolean {
  return entries.every(({ event }) => event && SAVED_BY[event.type] === 'local');
}

/** As many entries as fit in a batch, and at least one. */
export function nextBatchOf(journal: Entry[]): Entry[] {
  let length = 0;
  const tooMany = journal.findIndex(({ turn, event, receipt, took }) => {
    length += JSON.stringify({ turn, event, receipt, took }).length;
    return length > BATCH_LENGTH;
  });
  return journal.slice(0, tooMany < 0 ? undefined : Math.max(tooMany, 1));
}

/** What must be saved when it changes, though no event came of it. Any other field goes along with the next save. */
export function progressOf({ usage, settings, transcript, turn, turns, calls, handoff }: Snapshot): string {
  return JSON.stringify([
    usage.total.inputTokens,
    usage.total.outputTokens,
    usage.total.cacheWriteTokens,
    usage.total.cacheReadTokens,
    usage.total.webSearches,
    settings && [settings.budget, settings.idleTimeout, settings.historyLimit, settings.labels],
    transcript.head,
    turns,
    handoff?.remindAt,
    turn && [turn.since, turn.stopping, turn.cuts],
    calls.map(({ toolUseId, stage }) => [toolUseId, stage.is, stage.is === 'unknown' && stage.recheck]),
  ]);
}
