import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTest } from 'holdline/testing';
import { WORDS } from '../contract/words';
import { createBookstore } from '../examples/bookstore/bookstore';
import { Shop } from '../examples/bookstore/shop';
import { standIn } from '../examples/bookstore/stand-in';
import { readTranslations } from '../http/translations';
import { ar } from '../web/words/ar';
import { tr } from '../web/words/tr';

const folder = mkdtempSync(join(tmpdir(), 'holdline-words-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(translations) {
  writeFileSync(join(folder, 'words.json'), JSON.stringify(translations));
  return readTranslations(join(folder, 'words.json'));
}

test('the translations that ship are whole, and a mistake in a site’s own is named', () => {
  for (const words of Object.values(read({ ar, tr }))) expect(Object.keys(words)).toEqual(Object.keys(WORDS));

  expect(() => read({ de: { sned: 'Senden' } })).toThrow('"sned"');
  expect(() => read({ de: { joined: 'Jemand ist da' } })).toThrow('{name} has joined');
  expect(() => read({ German: {} })).toThrow('such as "de"');
});

test('the stand-in takes a request back, and tells the customer nothing that was written for the model', async () => {
  const t = await startTest({
    agent: createBookstore(new Shop(':memory:')),
    principal: { id: 'ada' },
    respond: standIn,
  });
  const amountsAfter = async (text) => (await t.say(text)).pending.map(({ input }) => input.amount);
  try {
    expect(await amountsAfter('Refund 400 TRY of order 1042')).toEqual([400]);
    expect(await amountsAfter('Refund 400 TRY of order 1042')).toEqual([400]);
    expect(await amountsAfter('Make it 200, not 400')).toEqual([200]);
    expect(await amountsAfter('Cancel that')).toEqual([]);
    await t.say('Refund 1.001 TRY of order 1042');
    expect((await t.say('Where is order 9999?')).reply).toMatch(/There is no order 9999 on this account\.$/);

    const replies = (await t.events()).flatMap(({ type, text }) => (type === 'reply' ? text : []));
    expect(replies.join('\n')).not.toMatch(/customer|\bcall\b|toolu_|input/i);
  } finally {
    await t.stop();
  }
});
