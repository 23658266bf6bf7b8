import type { Kysely } from 'kysely';
import type { EventBody } from '../../../contract/events';
import { isPostgres } from '../../dialect';
import { addTrigger } from '../statements';
import { copyPrincipalTenant } from './tenants';

// Events are matched as text: parsing is slower, and PostgreSQL would fail a write over a NUL in a customer's words.
const is = (...types: EventBody['type'][]) =>
  `(${types.map((type) => `new.json like '{"type":"${type}"%'`).join(' or ')})`;

const ALWAYS_NEWS = ['message', 'outcome_unknown', 'late_finish', 'handoff_reminder'] as const;
const REQUESTS = ['approval_requested', 'approval_reminder'] as const;
const IS_ACTIVITY = `not ${is('text_delta')} and ${is(
  ...ALWAYS_NEWS,
  ...REQUESTS,
  ...(['reply', 'notice', 'tool_called', 'news', 'decision', 'resolution', 'withdrawal'] as const),
  ...(['handoff', 'staff_message', 'handback'] as const),
)}`;

/** Keeps each case in step with its conversation, inside the transaction that changes it. */
export async function addCaseTriggers(db: Kysely<unknown>): Promise<void> {
  await addTrigger(db, 'holdline_open_case', {
    after: 'insert on holdline_conversations',
    run: `
      ${copyPrincipalTenant(db)} and id = new.id;
      insert into holdline_cases (conversation_id, tenant, principal_tenant, agent, principal_id, active_at, handoff_since)
      select id, tenant, principal_tenant, agent, principal_id, created_at, handoff_since
      from holdline_conversations where id = new.id`,
  });

  await addTrigger(db, 'holdline_note_handoff', {
    after: 'update of handoff_since on holdline_conversations',
    run: 'update holdline_cases set handoff_since = new.handoff_since where conversation_id = new.id',
  });

  for (const [change, row] of Object.entries({ insert: 'new', delete: 'old' })) {
    await addTrigger(db, `holdline_note_pending_${change}`, {
      after: `${change} on holdline_pending`,
      when: `${row}.waits_for = 'staff'`,
      run: `
        update holdline_cases set decision_since = (
          select min(since) from holdline_pending where conversation_id = ${row}.conversation_id and waits_for = 'staff'
        )
        where conversation_id = ${row}.conversation_id`,
    });
  }

  await addTrigger(db, 'holdline_note_event', {
    after: 'insert on holdline_events',
    when: IS_ACTIVITY,
    run: `
      update holdline_cases set
        active_at = new.at,
        active_offset = new.position,
        news_offset = case when ${isNews(db)} then new.position else news_offset end,
        answered_at = case when ${is('staff_message')} then new.at else answered_at end,
        asked_at = case
          when ${is('staff_message')} then null
          when ${is('message')} then coalesce(asked_at, new.at)
          else asked_at end
      where conversation_id = new.conversation_id`,
  });

  await addTrigger(db, 'holdline_mark_unread', {
    after: 'update of news_offset on holdline_cases',
    when: 'new.news_offset <> old.news_offset',
    run: 'delete from holdline_reads where case_number = new.number',
  });
}

/** The customer has written, or staff are asked for something. */
function isNews(db: Kysely<unknown>): string {
  // A request's own `from` comes before those of its steps, and before its input.
  const from = `substr(new.json, ${isPostgres(db) ? 'strpos' : 'instr'}(new.json, '"from":'), 14)`;
  return `
    ${is(...ALWAYS_NEWS)}
    or (${is(...REQUESTS)} and ${from} = '"from":"staff"')
    or (${is('handoff')} and new.json not like '%"cause":"staff"%')`;
}
