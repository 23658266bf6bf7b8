import type { APIError } from '@anthropic-ai/sdk';
import type { Cause } from '../../../contract/events';
import { cut, describe } from '../../text';

const LASTING_TYPES = [
  'invalid_request_error',
  'authentication_error',
  'billing_error',
  'permission_error',
  'not_found_error',
  'request_too_large',
  // Bedrock's.
  'validationException',
  'accessDeniedException',
  'resourceNotFoundException',
];
/** Bedrock answers 424 when the model itself has failed. */
const PASSING_STATUSES = [408, 409, 424, 429];
const SPEND_LIMIT = /spend_limit_reached|specified API usage limits/;
const TOO_LARGE = ['request_too_large', 'request_json_values_limit_exceeded'];
const TOO_LONG = /(prompt|input) is too long|exceeds? .*context (limit|window)|maximum context length/i;

interface Classified {
  cause: Cause;
  /** Whether waiting can help. */
  passing: boolean;
  retryAfter?: number;
  /** Whether the request itself was at fault. */
  badContent: boolean;
}

/** Reads fields and not classes, because the agent's client may come from another copy of the SDK. */
export function classifyError(error: unknown): Classified {
  const { status, type, errorCode, apiMessage, requestID, headers, name } = Object(error) as Partial<APIError>;
  const message = apiMessage ? cut(apiMessage, 500) : describe(error);
  const isSpendLimit = SPEND_LIMIT.test(`${errorCode ?? ''} ${message}`);
  const advice = headers?.get('x-should-retry');

  // Without a status, it is an error inside a stream, which has a type, or a broken connection, which has none.
  const byKind = status ? status >= 500 || PASSING_STATUSES.includes(status) : !LASTING_TYPES.includes(type ?? '');
  const passing = !isSpendLimit && name !== 'CredentialsError' && (status && advice ? advice === 'true' : byKind);
  return {
    cause: { message, status, requestId: requestID ?? undefined },
    passing,
    retryAfter: retryAfter(headers),
    badContent: !isSpendLimit && (status === 400 || status === 413 || String(type) === 'validationException'),
  };
}

/** If the request was refused for its length: the share of it that would have fitted, or 1 if Claude does not say. */
export function shareThatFits(error: unknown): number | undefined {
  const { status, type, errorCode } = Object(error) as Partial<APIError>;
  const { cause, passing } = classifyError(error);
  if (status === 413 || TOO_LARGE.includes(type ?? '') || TOO_LARGE.includes(errorCode ?? '')) return 1;
  if ((status && passing) || !TOO_LONG.test(cause.message)) return undefined;
  const [, sent, most] = /(\d+) tokens > (\d+)/.exec(cause.message) ?? [];
  return Number(most) < Number(sent) ? Number(most) / Number(sent) : 1;
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  const readings = [
    parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number(value) * 1_000,
    Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : NaN,
  ];
  const delay = readings.find((reading) => reading > 0);
  return delay && Math.ceil(delay);
}
