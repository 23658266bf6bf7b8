import type { PartOf, Route } from '../../contract/http-routes';
import { HoldlineError, isTemporary } from './error';
import type { ClientOptions } from './options';
import { readJson, refusalOf } from './read-answer';
import { noAnswer, sendOnce, type Outgoing } from './send-once';
import { LONGEST_PAUSE_MS, pause, pauseAfter, startTimer } from './waiting';

const TIMEOUT_MS = 15_000;
const FILE_TIMEOUT_MS = 120_000;

/** A repeat would start a second conversation, or stop a later turn. Every other write has a key, or sets a value. */
const NEVER_REPEATED: Route[] = ['POST /conversations', 'POST /conversations/:id/interrupt'];

interface Call<Line extends Route> extends Outgoing {
  query?: PartOf<Line, 'query'>;
  body?: PartOf<Line, 'body'>;
  /** A refusal that has this field is an answer, and is not thrown. */
  answeredBy?: 'verdict' | 'claim';
}

export async function request<Line extends Route>(
  options: ClientOptions,
  line: Line,
  call: Call<Line> = {},
): Promise<PartOf<Line, 'result'>> {
  const timeout = call.form ? FILE_TIMEOUT_MS : TIMEOUT_MS;
  const read = (response: Response) => readJson(response, call.answeredBy);
  return (await sendWithRetries({ ...options, timeout: options.timeout ?? timeout }, line, call, read)) as PartOf<
    Line,
    'result'
  >;
}

export function download(options: ClientOptions, line: Route, outgoing: Outgoing): Promise<Blob> {
  return sendWithRetries(
    { ...options, timeout: options.timeout ?? FILE_TIMEOUT_MS },
    line,
    outgoing,
    async (response) => {
      if (response.ok) return response.blob();
      throw await refusalOf(response);
    },
  );
}

async function sendWithRetries<T>(
  options: ClientOptions & { timeout: number },
  line: Route,
  outgoing: Outgoing,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const retries = NEVER_REPEATED.includes(line) ? 0 : (options.retries ?? 2);
  for (let failures = 0; ; failures++) {
    const attempt = new AbortController();
    const timer = startTimer(options.timeout, () => attempt.abort(new Error(`Timed out after ${options.timeout} ms.`)));
    let error: HoldlineError;
    try {
      return await read(await sendOnce(options, line, outgoing, attempt.signal));
    } catch (thrown) {
      error = thrown instanceof HoldlineError ? thrown : noAnswer(options, thrown);
    } finally {
      clearTimeout(timer);
    }
    const ms = pauseAfter(failures, error);
    const goesOn = isTemporary(error) && failures < retries && ms <= LONGEST_PAUSE_MS;
    if (!goesOn) throw Object.assign(error, { id: outgoing.key });
    await pause(ms);
  }
}
