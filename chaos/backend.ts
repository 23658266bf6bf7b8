import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** The shop's payments. It honours a key where it gets one, and calls `afterPaying` before it answers. */
export async function startBackend(afterPaying) {
  const payments = [];
  const server = createServer(async (request, response) => {
    const payment = await json(request).catch(() => undefined);
    if (payment && !(payment.key && payments.some(({ key }) => key === payment.key))) {
      payments.push(payment);
      await afterPaying(payment);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    timesPaid: (customer) => payments.filter((payment) => payment.customer === customer).length,
  };
}
