import { findConversation, ownRunOf } from '../../store/conversations/conversations';
import type { ConversationRow } from '../../store/schema';
import type { Deployment } from '../deployment';
import { IdTakenError } from '../errors';
import type { Run, Workflows } from './workflows';

/** A run is this deployment's if it is on its task queue, or on that of a run which is sure to be its own. */
export async function isOwnRun(workflows: Workflows, run: Run, ownRunId: string | null): Promise<boolean> {
  if (run.taskQueue === workflows.taskQueue || run.runId === ownRunId) return true;
  const own = ownRunId === null ? undefined : await workflows.describe(run.conversationId, ownRunId);
  return own?.taskQueue === run.taskQueue;
}

/** Whether the newest run with the conversation's workflow id is another deployment's. */
export async function isTakenByAnother({ store, workflows }: Deployment, id: string): Promise<boolean> {
  const [row, newest] = await Promise.all([findConversation(store.scope(id)), workflows.describe(id)]);
  return newest !== undefined && !(await isOwnRun(workflows, newest, row ? ownRunOf(row) : null));
}

/**
 * Gives the conversation's open run, which it starts if need be. Another deployment's open run is refused. So is its
 * closed one, if this conversation has never run: the other is only dormant, and would be locked out when it wakes.
 */
export async function openRun(workflows: Workflows, row: ConversationRow): Promise<{ runId: string; isNew: boolean }> {
  const ownRunId = ownRunOf(row);
  for (let isFirst = ownRunId === null; ; isFirst = false) {
    const runId = await workflows.start(row.id, { isFirst });
    if (runId) return { runId, isNew: true };

    const run = await workflows.describe(row.id);
    if (!run || !(run.isOpen || isFirst)) continue;
    if (!(await isOwnRun(workflows, run, ownRunId))) throw new IdTakenError(row.id, run.taskQueue);
    if (run.isOpen) return { runId: run.runId, isNew: false };
  }
}

/** Signals the conversation's own run, and gives its id. Naming the run is what keeps the signal from another's. */
export async function signalOwnRun(
  workflows: Workflows,
  row: ConversationRow,
  signal: string,
  payload: unknown,
): Promise<string> {
  const known = ownRunOf(row);
  if (known && (await workflows.signal(row.id, known, signal, payload))) return known;

  for (;;) {
    const { runId, isNew } = await openRun(workflows, row);
    if (await workflows.signal(row.id, runId, signal, payload)) return runId;
    // A run with nothing to do, as a closed conversation's, can end before any signal that follows its start.
    if (isNew) break;
  }
  const runId = await workflows.signalWithStart(row.id, signal, payload);
  const run = await workflows.describe(row.id, runId);
  if (run && !(await isOwnRun(workflows, run, known))) throw new IdTakenError(row.id, run.taskQueue);
  return runId;
}
