import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { connect } from 'holdline/client';
import { count } from './verdict';

/** Compares the desk and the report with what was played, and then erases all of it by its age. */
export async function countBookViolations(conversations, { clientSettings }) {
  const client = await connect(clientSettings);
  const stories = conversations.filter(({ ending }) => ending);
  const closedAs = (outcome: string) => count(stories, ({ ending }) => ending.outcome === outcome);
  const report = await client.report();
  const ofStories = await client.report({ agent: 'concierge' });
  const figures = [
    [report.conversations, conversations.length],
    [report.open, conversations.length - stories.length],
    [report.resolved, closedAs('resolved')],
    [report.abandoned, closedAs('abandoned')],
    [report.resolvedWithoutStaff, 0],
    [report.approvals.waiting, 0],
    [ofStories.approvals.approved, stories.length],
    [ofStories.handoffs.staff, stories.length],
    ...Object.entries(report.ratings.byScore).map(([score, times]) => [
      times,
      count(stories, ({ ending }) => ending.score === Number(score)),
    ]),
  ];
  const waiting = await client.approvals();
  const { decisions, all } = await client.desk({ staffId: 'auditor' }).counts();

  await setTimeout(1_000);
  await client.erase({ idleFor: '1 second', by: 'retention' });
  const left = await client.conversations({ limit: conversations.length });
  const awaited = new Set(waiting.map(({ conversationId }) => conversationId));
  return {
    'figures of the report that are wrong': count(figures, ([reported, played]) => reported !== played),
    'counts of the desk that are wrong': Number(decisions !== awaited.size) + Number(all !== conversations.length),
    'conversations that retention wrongly kept or erased':
      count(left, ({ id }) => !awaited.has(id)) + count([...awaited], (id) => !left.some((one) => one.id === id)),
    'reports that retention changed': Number(!isDeepStrictEqual(await client.report(), report)),
  };
}
