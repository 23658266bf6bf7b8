import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import { senderIdIn } from '../contract/signals';
import type { Workflows } from './workflows';

/** A signal in a run's history. */
export interface Delivery {
  signal: string;
  id: string | undefined;
  /** The identity of the worker that was handed it, once one has finished that workflow task. */
  worker?: string;
}

/** The signals that a run has been sent. None, if Temporal does not have the run. */
export async function deliveriesTo(workflows: Workflows, conversationId: string, runId: string): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  let [handedOver, finished] = [0, 0];
  const history = await workflows.history(conversationId, runId, { isUrgent: true });
  for (const event of history?.events ?? []) {
    const { workflowExecutionSignaledEventAttributes: sent, workflowTaskCompletedEventAttributes: task } = event;
    if (sent) {
      const id = await senderIdOf(workflows, sent.input?.payloads ?? []);
      deliveries.push({ signal: sent.signalName ?? '', id });
    } else if (event.workflowTaskStartedEventAttributes) {
      handedOver = deliveries.length;
    } else if (task) {
      for (const delivery of deliveries.slice(finished, handedOver)) delivery.worker = task.identity ?? undefined;
      finished = handedOver;
    }
  }
  return deliveries;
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
