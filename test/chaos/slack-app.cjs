const { createServer } = require('node:http');
const { connect } = require('holdline/client');
const { slackReceiver } = require('holdline/slack');

/** Each tenant has one director in Slack, such as UNORTH. */
function identify(user) {
  const tenant = user.id.slice(1).toLowerCase();
  return { id: `director of ${tenant}`, tenant, roles: ['staff', 'manager'] };
}

void connect().then((client) => {
  const { listener } = slackReceiver({ client, identify, apiUrl: process.env.SLACK_API_URL });
  createServer(listener).listen(Number(process.argv[2]), '127.0.0.1', () => console.log('Listening'));
});
