import { createClient, HoldlineError, type CustomerEvent } from 'holdline-fetch';

/** What `workerd test` runs. */
export default {
  async test(): Promise<void> {
    if ('process' in globalThis || 'Buffer' in globalThis) throw new Error('This runtime imitates Node.');
    const holdline = createClient({ url: 'http://localhost', token: 'ada' });
    const chat = await holdline.start({ agent: 'bookstore' });
    await chat.send('Where is order 1042?');

    const events: CustomerEvent[] = [];
    for await (const event of chat.events()) {
      events.push(event);
      if (event.type === 'turn_ended') break;
    }
    const isAnswered = events.some((event) => event.type === 'reply' && event.text.includes('is shipped'));
    if (!isAnswered) throw new Error(`No answer is among ${JSON.stringify(events)}`);

    const refusal: unknown = await holdline.approvals().catch((error: unknown) => error);
    if (!(refusal instanceof HoldlineError && refusal.code === 'not_allowed'))
      throw new Error('A customer was not refused.');
  },
};
