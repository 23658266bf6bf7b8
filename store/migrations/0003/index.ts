import type { Kysely } from 'kysely';
import { CONVERSATION_ID, dropTriggers, runAll, textColumns } from '../statements';
import { addArticles } from './articles';
import { addBroadcasts } from './broadcasts';
import { addChannels } from './channels';
import { allowControlDeliveries } from './control-deliveries';
import { addControls } from './controls';
import { queueDeliveries } from './deliveries';
import { upgradeDesk } from './desk';
import { addLeads } from './leads';
import { addMentions } from './mentions';
import { addStaffSeen } from './office-hours';
import { closeOutboxes } from './outboxes';
import { completePending, markLateFinishes } from './pending';
import { addReservations } from './reservations';
import { upgradeTallies } from './tallies';
import { mergeTenantColumns } from './tenants';
import { addVisitors } from './visitors';
import { addTrustFigures } from './trust';
import { addWorkers } from './workers';

export async function addVersion03(db: Kysely<unknown>): Promise<void> {
  await runAll(db, [
    ...textColumns('holdline_calls', 'effect', 'choice', 'called_by', 'collection'),
    ...textColumns('holdline_erasures', 'side_workflows'),
    'drop table holdline_ended_sessions',
    'create table holdline_sessions (id text primary key, sealed text not null, expires_at text not null)',
    ...textColumns('holdline_files', 'slices'),
    ...textColumns('holdline_agent_leases', 'staff_tools', 'stopped_at'),
    `create table holdline_signal_ids (
      ${CONVERSATION_ID},
      signal text not null,
      id text not null,
      digest text not null,
      constraint holdline_signal_ids_pk primary key (conversation_id, signal, id)
    )`,
    `create table holdline_side_workflows (
      ${CONVERSATION_ID},
      workflow_id text not null,
      primary key (conversation_id, workflow_id)
    )`,
  ]);
  // `cases/update-case.ts` does their work.
  await dropTriggers(db, {
    holdline_note_handoff: 'holdline_conversations',
    holdline_note_pending_insert: 'holdline_pending',
    holdline_note_pending_delete: 'holdline_pending',
    holdline_note_event: 'holdline_events',
    holdline_mark_unread: 'holdline_cases',
  });
  await mergeTenantColumns(db);
  await closeOutboxes(db);
  await queueDeliveries(db);
  await allowControlDeliveries(db);
  await addControls(db);
  await completePending(db);
  await markLateFinishes(db);
  await upgradeDesk(db);
  await upgradeTallies(db);
  await addTrustFigures(db);
  await addMentions(db);
  await addStaffSeen(db);
  await addLeads(db);
  await addBroadcasts(db);
  await addArticles(db);
  await addVisitors(db);
  await addChannels(db);
  await addWorkers(db);
  await addReservations(db);
}
