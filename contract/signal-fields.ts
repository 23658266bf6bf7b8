import * as z from 'zod/mini';
import { SCORES } from './endings';
import { FILE_LIMITS, MEDIA_TYPES } from './files';

/* Every field has a bound, so that no signal can outgrow Temporal's payloads or the stack. */

const MAX_DEPTH = 100;

const upTo = (most: number) => z.string('must be text').check(z.maxLength(most, `must be at most ${most} characters`));
export const NOT_BLANK = /[^\s\p{Cc}]/u;
const filled = (most: number) => upTo(most).check(z.regex(NOT_BLANK, 'must not be blank'));
const jsonUpTo = (most: number) =>
  z.refine((value) => JSON.stringify([value]).length - 2 <= most, `must be at most ${most} characters`);

export const ID_RULE = 'must be 1 to 128 printable ASCII characters';
export const id = z.string(ID_RULE).check(z.regex(/^[ -~]{1,128}$/, ID_RULE));
export const text = filled(20_000);
export const textOrBlank = upTo(20_000);
export const by = filled(256);
export const remark = z.optional(upTo(1_000));
export const limit = z.optional(z.number('must be a number').check(z.positive('must be above zero')));

const SCORE_RULE = 'must be a whole number from 1 to 5';
export const score = z.number(SCORE_RULE).check(z.refine((given) => SCORES.some((one) => one === given), SCORE_RULE));

export const roles = z
  .array(upTo(128), 'must be a list')
  .check(z.maxLength(200, 'must hold at most 200 roles'), jsonUpTo(30_000));

export const news = filled(4_000);
export const time = z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T09:00:00Z' });

const shallow = z.refine((value) => isJsonWithin(MAX_DEPTH, value), {
  error: `must be JSON that is nested at most ${MAX_DEPTH} deep`,
  abort: true,
});
const object = z.record(z.string(), z.unknown(), 'must be an object');

export const MAX_RESULT_LENGTH = 100_000;
export const MAX_PRINCIPAL_LENGTH = 16_000;

export const edit = object.check(shallow, jsonUpTo(8_000));
export const attributes = object.check(shallow, jsonUpTo(MAX_PRINCIPAL_LENGTH));
export const result = z.unknown().check(shallow, jsonUpTo(MAX_RESULT_LENGTH));

/** Strict, so that a misspelt `input` cannot approve the amount that it was meant to lower. */
export const payload = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject(shape, `must be a JSON object with no keys but ${Object.keys(shape).join(', ')}`);

const file = payload({
  id: z.string().check(z.regex(/^[\w-]{22}$/, 'must be the id of a stored file')),
  // Redaction may lengthen it.
  name: upTo(1_000),
  mediaType: z.enum(MEDIA_TYPES),
  size: z.int(),
});
export const files = z.array(file, 'must be a list').check(z.maxLength(FILE_LIMITS.filesPerMessage, 'are too many'));

function isJsonWithin(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  return depth > 0 && Object.values(value).every((part) => isJsonWithin(depth - 1, part));
}
