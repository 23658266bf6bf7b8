import { log } from '@temporalio/activity';
import type { AskInput } from '../../contract/activities';
import { NO_USAGE } from '../../contract/budgets';
import type { LoadedAgent } from '../services';
import type { Attempt } from './attempt';
import { buildRequest, canCompact, type Request } from './build-request';
import { shareThatFits } from './classify-error';
import type { ClaudeContext } from './context';
import { extendTranscript } from './extend-transcript';
import { Shortener } from './shorten/shortener';
import { streamReply, type Streamed } from './stream-reply';

/** Asks Claude, and asks again with less for as long as it refuses the length. Gives the last request and its end. */
export async function requestReply(
  agent: LoadedAgent,
  attempt: Attempt,
  { transcript, cuts }: AskInput,
  onFirstToken: () => void,
): Promise<{ context: ClaudeContext; request: Request; streamed: Streamed }> {
  const whole = await extendTranscript(attempt.scope, attempt.roundId, agent, transcript);
  const shortener = new Shortener(attempt, whole, cuts);
  let context = await shortener.first(canCompact(agent, whole));
  for (;;) {
    const request = buildRequest(agent, context, transcript, cuts);
    const streamed = await streamReply(agent, request, attempt, onFirstToken);
    // An attempt is billed for one request at most.
    const fits = 'error' in streamed && attempt.progress.usage === NO_USAGE ? shareThatFits(streamed.error) : undefined;
    const shorter = fits === undefined ? undefined : await shortener.after(context, fits);
    if (!shorter) return { context, request, streamed };
    log.warn('Claude refused the length of a request, so it gets a shorter one');
    context = shorter;
  }
}
