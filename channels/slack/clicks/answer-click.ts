import { setTimeout } from 'node:timers/promises';
import { doAll } from '../../../client/do-all';
import { adoptCard, refreshCard } from '../cards/refresh-card';
import { didNotCount, tell } from '../private-notes';
import { actOnClick, type Acted, type Receiver } from './act-on-click';
import type { Click } from './parse-click';
import { keepModalOpen } from './reject-modal';

export interface Host {
  /** Is given the work that goes on after the response, for a host that would otherwise stop it. */
  waitUntil?: (work: Promise<void>) => void;
  /** Hears what went wrong with a click. Default: `console.error`. */
  onError?: (error: unknown) => void;
}

/** Since the request came. Slack allows three seconds, which include the way here and back. */
const WARN_AT_MS = 1_500;
const ANSWER_AT_MS = 2_200;
const GIVE_UP_AT_MS = 20_000;

const SLOW = 'Your answer is not saved yet. If the card does not change soon, answer again, or at the desk.';
const FAILED = 'Something went wrong, and your answer may not be saved. Answer again, or at the desk.';
const QUEUED = 'Your answer is saved, and a worker will act on it. You will be told here if it does not count.';

/**
 * A host may freeze the process once it has answered. So a click gets 200 only if its decision is durable, or the
 * clicker has been told that it is not. Otherwise it gets 503, which Slack shows them as an error.
 */
export async function answerClick(
  receiver: Receiver & Host & Required<Pick<Host, 'onError'>>,
  click: Click,
  cameAt: number,
): Promise<Response> {
  const { api, onError } = receiver;
  const by = <T>(ms: number, work: Promise<T>) =>
    Promise.race([work, setTimeout(Math.max(0, cameAt + ms - Date.now()), undefined, { ref: false })]);
  const say = (note: string) =>
    tell(api, click.clicker, note, cameAt + GIVE_UP_AT_MS).catch((error: unknown) => (onError(error), false));

  const acting = actOnClick(receiver, click).then(
    (acted) => ({ ...acted, note: acted.refusal && didNotCount(acted.refusal) }),
    (error: unknown): Acted & { note: string } => (onError(error), { note: FAILED }),
  );
  const inTime = await by(WARN_AT_MS, acting);
  const note = inTime ? inTime.note : SLOW;
  // A modal shows the note itself, and keeps the reason that was typed.
  const telling = note && click.wants !== 'reject' ? say(note) : Promise.resolve(true);

  const rest = (async () => {
    const acted = await acting;
    const followUp = async () => {
      if (!inTime && acted.note) await say(acted.note);
      if (await acted.staysQueued?.()) await say(QUEUED);
    };
    await doAll([
      followUp,
      async () => acted.redraws && redraw(receiver, click, cameAt + GIVE_UP_AT_MS),
      () => telling,
    ]);
  })().catch(onError);
  receiver.waitUntil?.(rest);

  const isTold = await by(ANSWER_AT_MS, telling);
  await by(WARN_AT_MS, rest);
  if (!isTold) return new Response(note, { status: 503 });
  return note && click.wants === 'reject' ? keepModalOpen(note) : new Response(null, { status: 200 });
}

async function redraw({ api, store }: Receiver, { shown, clicker, ts }: Click, deadline: number): Promise<void> {
  const work = { api, store, conversationId: shown.conversationId, deadline };
  const key = { kind: 'approval', subject: shown.toolUseId } as const;
  if (ts) await adoptCard(work, key, { channel: clicker.channel, ts });
  await refreshCard(work, key);
}
