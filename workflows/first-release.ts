import { patched } from '@temporalio/workflow';
import type { Call, CallReport } from '../contract/calls';
import { runCheck } from './checks';
import { finishCheck } from './rules/judge';
import type { State } from './rules/state';

/*
 * All that is kept so that the histories of release 0.1.0 replay. It can go when no run that a worker of that release
 * has touched is open, or within reach of a reset.
 */

/**
 * False only while replaying what release 0.1.0 did. Once it has been true, that release's workers cannot take the
 * run, so it is asked only at a point where the two would act differently. Most runs never reach one.
 */
export function mayDepartFromFirstRelease(): boolean {
  return patched('after-0.1.0');
}

/**
 * That release did nothing else while it checked a signal. The number of awaits here is part of its histories: it
 * decides what comes first when a check and a step finish in one workflow task.
 */
export async function checkAsFirstRelease(conversationId: string, state: State): Promise<void> {
  const [check] = state.checks;
  const finished = await (check && !mayDepartFromFirstRelease() ? runCheck(conversationId, check) : undefined);
  if (finished) finishCheck(state, finished, Date.now());
}

/** That release had no directives, and knew the hand-over by the name of its tool. */
export function withFirstReleaseDirective({ tool }: Call, report: CallReport | undefined): CallReport | undefined {
  if (tool !== 'hand_over_to_staff' || report?.kind !== 'closed' || report.outcome !== 'done') return report;
  if (report.directive === null && mayDepartFromFirstRelease()) return report;
  return { ...report, directive: { do: 'hand_over' } };
}
