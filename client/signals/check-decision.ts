import type { Payload } from '../../contract/signals';
import type { SignalVerdict } from '../../contract/verdicts';
import { listPending } from '../../store/ledger/pending';
import type { Scope } from '../../store/schema';
import { findSignal } from '../../store/ledger/signals';

/**
 * A workflow cannot tell when a signal was sent, and may hear it much later. So a decision is checked here against
 * the request's deadlines, and given the version that keeps it from counting at a later step.
 */
export async function checkDecisionIsCurrent(
  scope: Scope,
  { id, toolUseId, by, roles, version }: Payload<'approval'>,
): Promise<{ version?: number } | Pick<SignalVerdict, 'verdict' | 'problem'>> {
  if (id !== undefined && (await findSignal(scope, 'approval', id))) return {};
  const [request] = await listPending(scope.db, { conversationId: scope.id, toolUseId });
  if (request?.kind !== 'approval') return {};

  const { expiresAt, escalation } = request;
  if (Date.parse(expiresAt) <= Date.now()) return { verdict: 'expired' };
  const isByStaff = roles && by !== request.principalId;
  if (escalation && Date.parse(escalation.at) <= Date.now() && isByStaff && !roles.includes(escalation.role))
    return { verdict: 'not_allowed', problem: `It needs the role "${escalation.role}".` };
  // The version of a request that has changed is only for those who have seen it.
  const isUnchanged = request.version === request.step && !request.edit;
  return version === undefined && isUnchanged ? { version: request.version } : {};
}
