import { toolContent } from 'holdline';
import { apiError, reply, toolUse } from 'holdline/testing';
import { lastBlocks, orderTool, useTemporal, workflowOf } from '../../support/harness';
import { bytesOf, mediaIn, pdf, png } from '../../support/sample-files';

const temporal = useTemporal();
const start = (options = {}, fixtures = []) =>
  temporal.start({ attachments: true, compactAtTokens: false }, fixtures, {
    respond: () => reply('I see.'),
    ...options,
  });
const sendPdf = (t, pages, options) => t.say('Look', { files: [{ name: 'bill.pdf', data: pdf(pages, options) }] });
const pagesIn = (request) => mediaIn(request).map((medium) => Number(/\/Count (\d+)/.exec(bytesOf(medium))[1]));
const notesIn = (request) => JSON.stringify(request).split('that file cannot be shown').length - 1;
const thinkingIn = ({ messages }) => messages.filter(({ content }) => content[0].type === 'thinking').length;

test('when pages run out, the oldest files give way to notes at one stroke, and then the prefix holds again', async () => {
  const t = await start();

  for (const pages of [30, 25, 20, 15, 10]) await sendPdf(t, pages);

  expect(t.requests.map(pagesIn)).toEqual([[30], [30, 25], [30, 25, 20], [20, 15], [20, 15, 10]]);
  expect(t.requests.map(notesIn)).toEqual([0, 0, 0, 2, 2]);
  expect(t.requests.map(thinkingIn)).toEqual([0, 1, 2, 0, 1]);
  const [before, after] = t.requests.slice(-2).map(({ messages }) => messages);
  expect(after.slice(0, before.length)).toEqual(before);
});

test('no request outgrows 20 MB, after an upgrade either, and the newest file is always shown', async () => {
  const t = await start();

  await sendPdf(t, 1, { padding: 7_000_000 });
  await sendPdf(t, 2, { padding: 9_000_000 });
  await t.chat.upgrade();
  await t.say('And?');

  expect(t.requests.map(pagesIn)).toEqual([[1], [2], [2]]);
  for (const request of t.requests) expect(JSON.stringify(request).length).toBeLessThan(20_000_000);
});

test('a file that Claude refuses is left out for good, and the others stay', async () => {
  const t = await start({}, [reply('I see.'), apiError(400, 'messages.2.content.1.pdf.source: The PDF is not valid')]);
  await sendPdf(t, 1);

  const step = await t.say('Look', { files: [2, 3].map((pages) => ({ name: 'bill.pdf', data: pdf(pages) })) });
  await t.say('And?');

  expect(step.reply).toBe('I see.');
  expect(t.requests.map(pagesIn)).toEqual([[1], [1, 2, 3], [1, 3], [1, 3]]);
});

test("an attached PDF has citations on once a tool's document has", async () => {
  const source = { type: 'text', media_type: 'text/plain', data: 'Returns take 30 days.' };
  const policy = orderTool('policy', {
    run: () => toolContent([{ type: 'document', source, citations: { enabled: true } }]),
  });
  const fixtures = [reply(toolUse('policy', { order: '1' })), reply('30 days.')];
  const t = await temporal.start({ attachments: true, tools: [policy] }, fixtures);

  await sendPdf(t, 1);

  expect(t.requests.map((request) => mediaIn(request)[0].citations)).toEqual([undefined, { enabled: true }]);
});

test('in a small window, files that Claude has seen go before any text', async () => {
  const t = await start({ contextWindow: 15_000 });
  await t.say('My order is 1042');
  await sendPdf(t, 4);

  expect((await sendPdf(t, 5)).reply).toBe('I see.');

  expect(pagesIn(t.requests.at(-1))).toEqual([5]);
  expect(JSON.stringify(t.requests.at(-1))).toContain('My order is 1042');
});

test('a new file that no shortening makes room for gives way, and the talk stays whole', async () => {
  const t = await start({ contextWindow: 15_000 });
  const long = 'My order is 1042. '.repeat(300);
  await t.say(long);

  expect((await sendPdf(t, 20)).reply).toBe('I see.');

  const last = t.requests.at(-1);
  expect([pagesIn(last), notesIn(last), last.messages[0].content[0].text]).toEqual([[], 1, long]);
});

test('a new file is still shown when the talk before it has to be shortened', async () => {
  const t = await start({ contextWindow: 10_000 });
  for (const letter of 'ab') await t.say(letter.repeat(17_000));

  await t.say('Look', { files: [await png()] });

  expect(JSON.stringify(t.requests.at(-1))).toContain('grew too long');
  expect(lastBlocks(t.requests.at(-1)).map(({ type }) => type)).toEqual(['text', 'image', 'text']);
});

test('a signal that names a file which the store lacks is answered, with a note in its place', async () => {
  const t = await start();
  const files = [{ id: 'x'.repeat(22), name: 'lost.png', mediaType: 'image/png', size: 1 }];

  await workflowOf(t).signal('message', { id: 'one', text: '', files });
  await t.until(({ type }) => type === 'turn_ended');

  expect(t.requests.map(notesIn)).toEqual([1]);
});
