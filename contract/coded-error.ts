import type { ErrorCode } from './codes';

/** `instanceof` would miss an error from a second copy of Holdline, and other libraries' errors have a `code` too. */
const BRAND = Symbol.for('holdline.CodedError');

export abstract class CodedError extends Error {
  /** Stays the same from release to release, as the message may not. */
  abstract readonly code: ErrorCode;
}
Object.defineProperty(CodedError.prototype, BRAND, { value: true });

export const isCodedError = (error: Error): error is CodedError => BRAND in error;
