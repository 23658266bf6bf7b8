import { CodedError } from '../../contract/coded-error';
import { CODES } from '../../contract/codes';

const TIMEOUT_SECONDS = 5;

/** Gives the text that is sent in place of `text`. */
export type Redactor = (text: string) => string | Promise<string>;

/** One of the user's functions failed. What it threw is left out, because that could quote the text. */
export class RedactionError extends CodedError {
  override name = 'RedactionError';
  readonly code = 'redaction_failed';

  constructor(place: number, fault: string) {
    super(CODES.redaction_failed.words(place, fault));
  }
}

/** Passes the text through each function in turn. */
export async function redactText(redactors: Redactor[], original: string): Promise<string> {
  let text = original;
  for (const redactor of redactors) text = await redactor(text);
  return text;
}

/** A user's function, which throws a `RedactionError` if it fails, hangs or gives no text. */
export function guarded(redactor: Redactor, place: number): Redactor {
  return (text) => apply(redactor, text, place);
}

function apply(redactor: Redactor, text: string, place: number): Promise<string> {
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    const fail = (fault: string) => reject(new RedactionError(place, fault));
    timer = setTimeout(fail, TIMEOUT_SECONDS * 1_000, `gave no answer in ${TIMEOUT_SECONDS} seconds`);
    Promise.resolve(text)
      .then(redactor)
      .then(
        (result: unknown) => (typeof result === 'string' ? resolve(result) : fail('must return text, and did not')),
        () => fail('threw. Its error could quote the text, so catch it in the function to see it'),
      );
  }).finally(() => clearTimeout(timer));
}
