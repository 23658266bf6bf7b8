import { buildRequest } from '../activities/claude/request/build-request';
import { classifyError } from '../activities/claude/request/classify-error';
import { openingPrompt } from '../activities/claude/transcript/context';
import { freeze } from '../activities/claude/transcript/freeze';
import type { LoadedAgent } from '../activities/services';
import type { Agent } from '../agent';
import { endpointOf, type Endpoint } from '../agent/capabilities';
import type { Cause } from '../contract/events';
import { Cleanups } from './cleanups';
import { loadAgents } from './load-agents';

const PATIENCE_MS = 120_000;

interface Trial {
  agent: string;
  endpoint: Endpoint;
  model: string;
  /** `unanswered`: an outage or a timeout, which says nothing about the request. */
  result: 'accepted' | 'refused' | 'unanswered';
  cause?: Cause;
}

/** Sends each agent's first request to its real endpoint, as a worker would. No tool runs, and nothing is stored. */
export async function tryFirstRequests(agents: Agent[]): Promise<Trial[]> {
  const cleanups = new Cleanups();
  try {
    return await Promise.all([...(await loadAgents(agents, cleanups)).values()].map(tryFirstRequest));
  } finally {
    await cleanups.run();
  }
}

async function tryFirstRequest(agent: LoadedAgent): Promise<Trial> {
  const subject = { agent: agent.name, endpoint: endpointOf(agent), model: agent.model };
  const request = buildRequest(agent, openingPrompt(freeze(agent), 'Hello'));
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    // Bedrock can still refuse a request inside the stream. Once content begins, the rest is not worth paying for.
    for await (const { type } of agent.client.beta.messages.stream(request, { signal })) {
      if (type === 'content_block_start' || type === 'message_stop') return { ...subject, result: 'accepted' };
    }
    return { ...subject, result: 'unanswered', cause: { message: 'The response ended before any content.' } };
  } catch (error) {
    const { cause, passing } = classifyError(error);
    return { ...subject, result: passing ? 'unanswered' : 'refused', cause };
  }
}
