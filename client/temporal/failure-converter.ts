import { DefaultFailureConverter } from '@temporalio/common';

/** Moves each failure's message and stack into a payload, where the codec encrypts them. */
export const failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
