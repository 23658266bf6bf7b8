import { reply, toolUse } from 'holdline/testing';
import { z } from 'zod';
import { refundTool, useTemporal } from '../../support/harness';

const { start } = useTemporal();

test("a renamed key reaches the tool as itself, from Claude and from an approver's edit", async () => {
  const refund = refundTool({
    input: z.object({ sipariş: z.string(), 'tutar (₺)': z.number().max(500) }),
    approval: { from: 'staff', summary: (input) => `Refund ${input.sipariş}` },
  });
  const asks = (siparis) => reply(toolUse('refund', { siparis, tutar: 400 }));
  const t = await start({ tools: [refund] }, [asks('1'), asks('2'), asks('3'), reply('Refunded.')]);

  expect((await t.say('Refund all three')).pending).toMatchObject([{ summary: 'Refund 1', input: { siparis: '1' } }]);
  await t.decide('approve');
  await t.decide('approve', { input: { siparis: '2', tutar: 200 } });
  const twice = await t.decide('approve', { input: { siparis: '3', tutar: 400, 'tutar (₺)': 100 } });
  await t.decide('approve', { input: { sipariş: '3', 'tutar (₺)': 100 } });

  expect(twice).toMatchObject({ verdict: 'invalid_input', problem: expect.stringContaining('the same key') });
  expect(refund.runs).toMatchObject([
    { sipariş: '1', 'tutar (₺)': 400 },
    { sipariş: '2', 'tutar (₺)': 200 },
    { sipariş: '3', 'tutar (₺)': 100 },
  ]);
});
