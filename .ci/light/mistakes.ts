// Never run. If a type were lost in packing, it would be `any`, and these would compile.
import { createClient } from 'holdline-fetch';

const holdline = createClient({ url: '/support' });
const chat = holdline.conversation('id');

// @ts-expect-error A misspelt filter.
await holdline.approvals({ custmer: 'ada' });
// @ts-expect-error No such decision.
await chat.decide({ toolUseId: 'id', decision: 'maybe' });
// @ts-expect-error Only staff are shown it.
console.log((await chat.status()).principalId);
// @ts-expect-error Not every event has text.
for await (const event of chat.events()) console.log(event.text);
// @ts-expect-error Node's types are absent.
console.log(process.version);
