import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import type { Workflows } from '../client/temporal/workflows';
import { senderIdIn } from '../contract/signals';

/** The signals that a run has been sent, as `name:id`. None, if Temporal does not have the run. */
export async function signalsInHistory(workflows: Workflows, conversationId: string, runId: string): Promise<string[]> {
  const history = await workflows.history(conversationId, runId);
  const sent = (history?.events ?? []).flatMap((event) => event.workflowExecutionSignaledEventAttributes ?? []);
  return Promise.all(
    sent.map(async ({ signalName, input }) => `${signalName}:${await senderIdOf(workflows, input?.payloads ?? [])}`),
  );
}

async function senderIdOf({ temporal }: Workflows, payloads: Payload[]): Promise<string | undefined> {
  try {
    const [codec] = temporal.options.loadedDataConverter.payloadCodecs;
    const [payload] = codec ? await codec.decode(payloads) : payloads;
    return payload && senderIdIn(defaultPayloadConverter.fromPayload(payload));
  } catch {
    // An operator may send anything.
    return undefined;
  }
}
