import { resultsSent } from './claude';
import { FALSE_PROMISE } from './concierge';
import { isOutsider } from './slack-approver';
import { CARD, FIRST_RESULT } from './story';
import { count, which } from './verdict';

/** Finds each broken promise about terms, news, jobs, context, files, checked replies and redaction. */
export function findStoryViolations(plans, { backend, claude, chats }) {
  const stories = plans
    .filter(({ kind, isSettled }) => kind === 'story' && isSettled)
    .map((one) => ({ ...one, requests: claude.requestsOf(one.customer) }));
  const news = stories.flatMap(({ news, customer, events, requests }) =>
    [...news, { text: `${customer} is due a reminder`, isAccepted: true }].map((piece) => ({
      ...piece,
      customer,
      isOwed: piece.isAccepted && !piece.isCancelled,
      timesRead: Math.max(...requests.map((blocks) => timesIn(blocks, piece.text))),
      deliveries: events.filter(({ type, text }) => type === 'news' && text === piece.text),
      dueAt: piece.at ?? events.find(({ type, text }) => type === 'follow_up_set' && text === piece.text)?.dueAt,
    })),
  );

  return {
    'payments at a price that had changed': backend.paidAtOldPrices(),
    "clicks in Slack by another tenant's staff that reached a conversation": which(chats, ({ customer, events }) =>
      events.some(({ by }) => isOutsider(by, customer)),
    ),
    'accepted news not delivered and read exactly once': which(
      news,
      ({ isOwed, timesRead, deliveries }) => isOwed && (timesRead !== 1 || deliveries.length !== 1),
    ),
    'refused or cancelled news that was delivered': which(
      news,
      ({ isOwed, timesRead, deliveries }) => !isOwed && timesRead + deliveries.length > 0,
    ),
    'follow-ups delivered early': which(news, ({ dueAt, deliveries }) => deliveries.some(({ at }) => at < dueAt)),
    'jobs told otherwise than by their first completion': which(stories, isToldOtherwise),
    'requests without the current context, or with it twice': which(stories, ({ customer, requests }) =>
      requests.some((blocks) => timesIn(blocks, `${customer} has the tier gold`) !== 1),
    ),
    'photos that Claude did not see exactly once': which(
      stories,
      ({ requests }) => Math.max(...requests.map((blocks) => count(blocks, ({ type }) => type === 'image'))) !== 1,
    ),
    'stopped replies that were shown or kept': which(
      stories,
      ({ events, requests }) =>
        events.some(({ type, text }) => type !== 'reply_stopped' && text === FALSE_PROMISE) ||
        requests.some((blocks) => timesIn(blocks, FALSE_PROMISE) > 0),
    ),
    'replies during a takeover': which(stories, ({ events }) => {
      const types = events.map(({ type }) => type);
      const takeover = events.findIndex(({ type, by }) => type === 'handoff' && by);
      return types.slice(takeover, types.indexOf('handback')).includes('reply');
    }),
    'card numbers in events or requests': which(stories, ({ events, requests }) =>
      JSON.stringify([events, requests]).includes(CARD),
    ),
  };
}

function timesIn(blocks, words: string): number {
  return count(blocks, ({ text }) => text?.includes(words));
}

function isToldOtherwise({ tool, completion, hadJob, requests }): boolean {
  if (completion === 'never' || !hadJob) return false;
  const expected = tool === 'transfer' ? 'Transferred' : FIRST_RESULT;
  const results = resultsSent(requests, tool);
  return results.length === 0 || results.some(({ content }) => !JSON.stringify(content).includes(expected));
}
