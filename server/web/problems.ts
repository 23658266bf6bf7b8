import { HoldlineError, type Ruling } from '../../client/fetch';
import { say } from './words';

/** No answer came from Holdline itself, so the request may or may not have been carried out. */
export const isUnanswered = (error: unknown) =>
  error instanceof HoldlineError && (error.status < 400 || error.status >= 500);

/** Every way of not getting through reads the same, so that the page can say it once. */
export const problemOf = (error: unknown) => (isUnanswered(error) ? say('unreachable') : (error as Error).message);

/** Of any answer, which may have no verdict. */
export const rulingOf = (answer: unknown) => (answer ?? {}) as Partial<Ruling>;
