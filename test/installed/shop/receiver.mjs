import { createServer } from 'node:http';
import { connect } from 'holdline/client';
import { slackReceiver } from 'holdline/slack';

const receiver = slackReceiver({
  client: await connect(),
  apiUrl: process.env.SLACK_API_URL,
  identify: ({ id }) => (id === 'USAM' ? { id: 'sam', roles: ['staff'] } : undefined),
});
const server = createServer(receiver.listener).listen(0, '127.0.0.1', () => {
  console.log(`Serving at http://127.0.0.1:${server.address().port}`);
});
