import { slackCards, slackReceiver } from 'holdline/slack';
import { startFakeSlack, textOf } from './fake-slack';
import { eventually } from './harness';
import { press, signed, SIGNING_SECRET } from './slack-clicks';

const PEOPLE = {
  USAM: { id: 'sam', roles: ['staff'] },
  UKIM: { id: 'kim', roles: ['staff'], name: 'Kim Lee' },
  UMAX: { id: 'max', roles: ['staff', 'manager'] },
};

/** Gives each test a fake Slack, and fails it if a message broke one of Slack's limits. */
export function useSlack() {
  const app = {
    slack: undefined,
    /** What receivers have reported. */
    errors: [],
    cards: (options = {}) =>
      slackCards({ channel: 'C1', deskUrl: 'https://desk.example/help/', ...app.slack.options, ...options }),

    receiver(client, options = {}) {
      const receiver = slackReceiver({
        client,
        signingSecret: SIGNING_SECRET,
        identify: ({ id }) => PEOPLE[id],
        onError: (error) => app.errors.push(error),
        waitUntil: (work) => afterwards.push(work),
        ...app.slack.options,
        ...options,
      });
      const send = (payload, signing) => receiver(new Request('http://localhost', signed(payload, signing)));
      return { receiver, send, click: (card, label, user) => send(press(card, label, user)) };
    },

    /** Waits for a card that reads so. */
    card: (words) => eventually(() => app.slack.cards().find((card) => textOf(card).includes(words))),
    /** Waits until that user has been told so in private. */
    note: (user, words) =>
      eventually(() => app.slack.notes.find((note) => note.user === user && textOf(note).includes(words))),
    callsOf: (method) => app.slack.calls.filter((call) => call.method === method),
    /** Waits for what receivers do after their answers. */
    idle: () => Promise.all(afterwards.splice(0)),
  };
  const afterwards = [];

  beforeEach(async () => void Object.assign(app, { slack: await startFakeSlack(), errors: [] }));
  afterEach(async () => {
    await app.idle();
    app.slack.close();
    expect(app.slack.problems).toEqual([]);
  });
  return app;
}
