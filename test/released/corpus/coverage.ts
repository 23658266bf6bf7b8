import { activityCoverage } from './coverage-of-activities';
import { approvalCoverage } from './coverage-of-approvals';
import { otherWorkflowCoverage, runCoverage } from './coverage-of-run';
import { signalCoverage } from './coverage-of-signals';
import { stateCoverage } from './coverage-of-state';
import { decrypted, isEncrypted } from './decrypt';
import type { History } from './files';
import { readEvents } from './read-history';

/** What a history shows the workflow doing, as tags such as `signal:approval` and `turn:refusal`. */
export async function coverageOf(history: History): Promise<string[]> {
  const events = readEvents(await decrypted(history));
  const isConversation = events[0].attributes.workflowType.name === 'conversation';
  const finders = isConversation
    ? [runCoverage, signalCoverage, activityCoverage, stateCoverage, approvalCoverage]
    : [otherWorkflowCoverage, activityCoverage];
  const tags = finders.flatMap((find) => [...find(events)]);
  if (isEncrypted(history)) tags.push('run:encrypted');
  return [...new Set(tags)].sort();
}
