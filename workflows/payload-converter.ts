import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/**
 * A signal that cannot be decoded would fail every workflow task from then on, before any handler ran.
 * This converter hands it over as `undefined`, which is turned down like any other malformed signal.
 */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Temporal's signature
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch (error) {
      // A worker without the key must wait for it. It must not take a real decision for a malformed one.
      if (String.fromCharCode(...(payload.metadata?.encoding ?? [])) === 'binary/encrypted') {
        throw new Error('This payload is encrypted. Set HOLDLINE_PAYLOAD_KEYS.', { cause: error });
      }
      return undefined as T;
    }
  },
};
