// Run with `npm run chaos`. docs/reliability.md has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { apiError, reply, startFakeClaude, toolUse } from 'holdline/testing';
import { query } from '../test/support/databases';
import { startBackend } from './backend';
import { startCluster } from './cluster';
import { playConversation } from './customer';
import { countViolations } from './verdict';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    conversations: { type: 'string', default: '200' },
    'without-ledger': { type: 'boolean', default: false },
  },
});
const [seed, total] = [Number(values.seed), Number(values.conversations)];
const AT_ONCE = Math.min(20, Math.ceil(total / 4));
const DEADLINE_MS = 240_000 + total * 2_000;
const sample = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed, numRuns });

/** The product has no such switch. This makes the database forget that a write has started. */
const FORGET_STARTS = `
  create function forget() returns trigger language plpgsql as $$ begin new.started_at = null; return new; end $$;
  create trigger forget before update on holdline_calls for each row execute function forget()`;

function respond({ messages }, roll) {
  const tool = messages.length === 1 && /wants a (\w+)/.exec(messages[0].content[0].text)[1];
  const answer = tool ? reply(toolUse(tool)) : reply('Noted, and thank you for waiting.');
  return (
    [apiError(529), apiError(500), { ...answer, fault: 'dropped' }, { ...answer, fault: 'overloaded' }][roll] ?? answer
  );
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'holdline-chaos-'));
  const happened = {};
  const note = (what) => (happened[what] = (happened[what] ?? 0) + 1);

  const rolls = sample(fc.nat(39), 10_000);
  const claude = await startFakeClaude({ respond: (request) => respond(request, rolls.pop()) });
  const conversations = sample(
    fc.record({
      tool: fc.constantFrom('refund', 'voucher'),
      decision: fc.constantFrom('approve', 'approve', 'approve', 'reject'),
      asksForNews: fc.boolean(),
    }),
    total,
  ).map((plan, index) => ({ ...plan, customer: `customer ${index}` }));

  // The worst moment to die is between an effect and its record, and chance alone would rarely hit it.
  const doomed = ['refund', 'voucher'].flatMap((tool) =>
    conversations
      .filter((one) => one.tool === tool && one.decision === 'approve')
      .filter((_, index) => index % 15 === 1),
  );
  const backend = await startBackend(async ({ customer, worker }) => {
    if (!doomed.some((one) => one.customer === customer) || backend.timesPaid(customer) > 1) return;
    if (cluster.killWorker(worker)) note('kill -9 between an effect and its record');
    await setTimeout(100);
  });
  const cluster = await startCluster(folder, {
    ANTHROPIC_BASE_URL: claude.url,
    ANTHROPIC_API_KEY: 'dummy',
    BACKEND_URL: backend.url,
  });
  if (values['without-ledger']) await query(cluster.databaseUrl, FORGET_STARTS);

  const began = Date.now();
  const waiting = [...conversations];
  const playAll = async () => {
    for (let next; (next = waiting.shift());)
      Object.assign(next, await playConversation(next, { ...cluster, backend }));
  };

  // Faults follow progress and not the clock, so a fast machine meets as many as a slow one.
  const rounds = Math.ceil(total / 70);
  const names = Object.keys(cluster.faults);
  const schedule = sample(fc.shuffledSubarray(names, { minLength: names.length }), rounds).flat();
  const hurtAll = async () => {
    for (const [index, name] of schedule.entries()) {
      while (total - waiting.length < ((index + 1) / (schedule.length + 1)) * total) await setTimeout(50);
      await cluster.faults[name](index % 2);
      note(name);
    }
  };
  await Promise.race([Promise.all([hurtAll(), ...Array.from({ length: AT_ONCE }, playAll)]), setTimeout(DEADLINE_MS)]);

  const violations = countViolations(conversations, { backend, claude });
  const events = conversations.flatMap((one) => one.events ?? []);
  console.table({
    conversations: total,
    seconds: Math.round((Date.now() - began) / 1_000),
    'requests to Claude': claude.requests.length,
    'rounds that were delayed': events.filter(({ type }) => type === 'reply_delayed').length,
    payments: conversations.reduce((sum, { customer }) => sum + backend.timesPaid(customer), 0),
    'unknown outcomes': events.filter(({ type }) => type === 'outcome_unknown').length,
    ...happened,
  });
  console.table(violations);
  const passed = Object.values(violations).every((count) => count === 0);
  if (passed) process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  else console.log(`The logs are in ${folder}.`);
  process.exit(passed ? 0 : 1);
}

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
main();
