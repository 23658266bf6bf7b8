import { Beat } from '../../activities/claude/stream/beat';
import type { Request } from '../../activities/claude/request/build-request';
import { meter } from '../../activities/claude/stream/meter';
import { readingInBulk } from '../../activities/claude/stream/read-in-bulk';
import { readReply } from '../../activities/claude/response/read-reply';
import { Reception } from '../../activities/claude/response/reception';
import type { LoadedAgent } from '../../activities/services';
import type { Allowance } from './allowance';

const RETRIES = 4;

/** One request outside any conversation, read and priced as a worker would. Throws Claude's errors. */
export async function askOnce(agent: LoadedAgent, request: Request, allowance: Allowance) {
  allowance.require();
  const middleware = [readingInBulk(Beat.take(), () => false)];
  const stream = agent.client.beta.messages.stream(request, { maxRetries: RETRIES, middleware });
  const reception = new Reception(request);
  stream.on('streamEvent', (event, snapshot) => reception.take(event, snapshot));
  const failure: unknown = await stream.finalMessage().catch((error: unknown) => error);

  const message = reception.message();
  const usd = message ? meter(agent, request, message, reception.usage).usd : 0;
  allowance.spend(usd);
  if (!message || !reception.isWhole) throw failure;
  return { usd, read: readReply(message) };
}
