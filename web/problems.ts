import { ApiError } from './api';
import { say } from './words';

/** No answer came from Holdline itself, so the request may or may not have been carried out. */
export const isUnanswered = (error: unknown) =>
  error instanceof ApiError && (error.status === 0 || error.status >= 500);

/** Every way of not getting through reads the same, so that the page can say it once. */
export const problemOf = (error: unknown) => (isUnanswered(error) ? say('unreachable') : (error as Error).message);

/** Of an answer, or of a refusal. */
export const verdictOf = (result: unknown) => (result as { verdict?: string } | undefined)?.verdict;
