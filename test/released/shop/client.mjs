// Lends the installed package's client to the parent process.
import { connect } from 'holdline/client';

const client = await connect();

process.on('message', async ({ request, via, method, args }) => {
  try {
    const target = via ? client[via.method](via.argument) : client;
    process.send({ request, result: await target[method](...args) });
  } catch ({ name, message }) {
    process.send({ request, error: { name, message } });
  }
});
process.on('disconnect', () => process.exit());
process.send('connected');
