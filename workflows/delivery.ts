import type { DeliveryInput } from '../contract/workflow';
import { inBackground } from './activities';

/** Takes one event to one member of `notify`. As a workflow apart, it holds up no other, and needs no open run. */
export function delivery(input: DeliveryInput): Promise<void> {
  return inBackground(`Notify of event ${input.offset}`).deliver(input);
}
