import { ApplicationFailure } from '@temporalio/activity';
import { UnknownConversationError } from '../../../store/errors';

/** PostgreSQL's and SQLite's codes for a value that is invalid, missing, a duplicate or too large. */
const BAD_VALUE = /^(22...|54...|23502|23505|SQLITE_TOOBIG|SQLITE_CONSTRAINT_(NOTNULL|PRIMARYKEY|UNIQUE))$/;

/**
 * Why a write failed. `not_wanted`: the round was given up, or the conversation erased. `unstorable`: the fault is in
 * what was written. Everything else, from a lost connection to a full disk, is `unavailable` and may pass.
 */
export function storeFailureOf(error: unknown): 'not_wanted' | 'unstorable' | 'unavailable' {
  if (error instanceof ApplicationFailure || error instanceof UnknownConversationError) return 'not_wanted';
  const { name, code = '' } = Object(error) as NodeJS.ErrnoException;
  return name === 'RangeError' || name === 'TypeError' || BAD_VALUE.test(code) ? 'unstorable' : 'unavailable';
}
