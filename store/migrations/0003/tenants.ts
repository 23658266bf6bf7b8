import type { Kysely } from 'kysely';
import { isPostgres } from '../../dialect';
import { addTrigger, dropTriggers, runAll } from '../statements';

const TABLES = ['holdline_conversations', 'holdline_cases', 'holdline_tallies', 'holdline_erasures'];

/** Those that name the old columns, each with its table. */
const OLD_TRIGGERS = {
  holdline_open_case: 'holdline_conversations',
  holdline_tombstone_tenant: 'holdline_conversations',
  holdline_open_tally: 'holdline_cases',
};

/**
 * Gives each conversation to its principal's tenant alone. `principal_tenant` already names that, and was the same as
 * `tenant` wherever that was set, so it takes that column's place with its indexes.
 */
export async function mergeTenantColumns(db: Kysely<unknown>): Promise<void> {
  await dropTriggers(db, OLD_TRIGGERS);
  await runAll(db, [
    'drop index holdline_conversations_in_tenants',
    ...TABLES.flatMap((table) => [
      `alter table ${table} drop column tenant`,
      `alter table ${table} rename column principal_tenant to tenant`,
    ]),
  ]);
  await nameOtherValues(db);

  await addTrigger(db, 'holdline_open_tally', {
    after: 'insert on holdline_conversations',
    run: `
      insert into holdline_tallies (conversation_id, agent, tenant, started_at)
      values (new.id, new.agent, new.tenant, new.created_at)`,
  });
}

/** A `tenant` that is neither text nor a number used to count as none. It is named by its JSON, as `tenantOf` does. */
function nameOtherValues(db: Kysely<unknown>): Promise<void> {
  // PostgreSQL reads nothing from JSON that holds a NUL or a lone surrogate anywhere.
  const readable = String.raw`regexp_replace(principal, E'\\\\u(0000|d[89a-f][0-9a-f]{2})', E'\\\\ufffd', 'g')::json`;
  const value = `cast(${isPostgres(db) ? readable : 'principal'} -> 'tenant' as text)`;
  const ownTenant = '(select tenant from holdline_conversations where id = conversation_id)';
  return runAll(db, [
    `update holdline_conversations set tenant = ${value}
      where tenant is null and principal like '%"tenant":%' and ${value} not in ('null', '""')`,
    ...['holdline_cases', 'holdline_tallies'].map(
      (table) => `update ${table} set tenant = ${ownTenant} where tenant is null and ${ownTenant} is not null`,
    ),
  ]);
}
