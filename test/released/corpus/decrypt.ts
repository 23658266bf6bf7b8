import { dataConverterFor } from '../../../client/temporal/codec';
import { History, PAYLOAD_KEYS } from './files';

/** Reads encrypted and plain payloads alike. */
export const dataConverter = dataConverterFor(PAYLOAD_KEYS);

/** The history with every payload in the clear. */
export async function decrypted(history: History): Promise<History> {
  if (!isEncrypted(history)) return history;
  const copy = History.decode(History.encode(history).finish());
  const payloads = payloadsIn(copy);
  const plain = await dataConverter.payloadCodecs[0].decode(payloads);
  payloads.forEach((payload, index) => Object.assign(payload, plain[index]));
  return copy;
}

export function isEncrypted({ events }: History): boolean {
  const [input] = events[0].workflowExecutionStartedEventAttributes.input.payloads;
  return Buffer.from(input.metadata.encoding).toString() === 'binary/encrypted';
}

function payloadsIn(value) {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return [];
  return value.metadata?.encoding ? [value] : Object.values(value).flatMap(payloadsIn);
}
