import { noSuchAgent } from '../../contract/agent-names';
import type { RoundReport } from '../../contract/transcript';
import { listAgents } from '../../store/agents';
import { appendEvent } from '../../store/events/event-log';
import { retryElsewhere } from '../missing';
import type { Services } from '../services';
import type { Attempt } from './attempt';
import { failedRound } from './response/store-round';

/** Leaves the round to other workers for a while. If none is known to have the agent, the log says so at once. */
export async function reportMissingAgent({ store }: Services, attempt: Attempt): Promise<RoundReport> {
  const { agent } = attempt.row;
  const known = await listAgents(store.db);
  const others = known.filter((name) => name !== agent);
  const cause = { message: noSuchAgent(agent, others) };
  if (!known.includes(agent)) {
    // Under a key of its own, so that an outage later in this round is still told.
    const key = `missing-agent:${attempt.roundId}`;
    await attempt.writeUntilStored((locked) => appendEvent(locked, { type: 'reply_delayed', cause }, key));
  }
  retryElsewhere(`agent "${agent}"`);
  return failedRound(cause);
}
