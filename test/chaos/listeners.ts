import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { labelsOf, startFakeSlack } from '../support/fake-slack';
import { SIGNING_SECRET } from '../support/slack-clicks';
import { slackChannelOf } from './concierge';
import { tenantOf } from './tenants';
import { which } from './verdict';

const POSTED = ['approval_requested', 'reply', 'notice', 'closed'];

/** Those whom the concierge notifies: Slack, and a webhook's endpoint that refuses every tenth request. */
export async function startListeners() {
  const secret = `whsec_${randomBytes(24).toString('base64')}`;
  const heard = new Set<string>();
  let requests = 0;
  const endpoint = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (!body || ++requests % 10 === 0) return void response.writeHead(500).end();
    const { principal, event } = new Webhook(secret).verify(body, request.headers).data;
    heard.add(`${principal.id} ${event.offset}`);
    response.end();
  });
  await once(endpoint.listen(0, '127.0.0.1').unref(), 'listening');
  const slack = await startFakeSlack();

  return {
    settings: {
      WEBHOOK_URL: `http://127.0.0.1:${endpoint.address().port}`,
      WEBHOOK_SECRET: secret,
      SLACK_API_URL: slack.options.apiUrl,
      SLACK_BOT_TOKEN: slack.options.token,
      SLACK_SIGNING_SECRET: SIGNING_SECRET,
    },
    cards: slack.cards,
    figures: () => ({ 'events posted to the webhook': heard.size, 'cards in Slack': slack.cards().length }),
    findViolations(plans) {
      const stories = plans.filter(({ completion, events }) => completion && events);
      const cards = slack.cards().map((card) => JSON.stringify(card));
      return {
        'events that the webhook never got': which(
          stories.flatMap(({ customer, events }) =>
            events.filter(({ type }) => POSTED.includes(type)).map(({ offset }) => `${customer} ${offset}`),
          ),
          (event) => !heard.has(event),
        ),
        'requests without a card in Slack': which(
          stories,
          ({ customer }) => !cards.some((card) => card.includes(`Pay ${customer}.`)),
        ),
        "cards in another tenant's channel": which(slack.cards(), (card) => {
          const [, customer] = /Pay (customer \d+)/.exec(JSON.stringify(card)) ?? [];
          return customer && card.channel !== slackChannelOf(tenantOf(customer));
        }),
        'decided cards that still have Approve': which(slack.cards(), (card) => labelsOf(card).includes('Approve')),
      };
    },
  };
}
