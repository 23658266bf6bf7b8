import { sql, type RawBuilder } from 'kysely';
import type { Db } from '../schema';

/** One tenant's conversations. Null stands for those that have none, and undefined for all. */
export type TenantFilter = string | null | undefined;

export function ofTenant(table: string, tenant: TenantFilter, { byIndex = false } = {}): RawBuilder<boolean> {
  if (tenant === undefined) return sql`true`;
  if (tenant === null) return sql`${sql.id(table, 'tenant')} is null`;
  const isTheirs = sql<boolean>`${sql.id(table, 'tenant')} = ${tenant}`;
  // SQLite would prefer the tenant's index to a better one, though one tenant may have most of the store.
  return byIndex ? isTheirs : sql`(${isTheirs}) is true`;
}

/** Whether any conversation, or any of this principal's, belongs to a tenant. */
export async function hasTenants(db: Db, principalId?: string): Promise<boolean> {
  let query = db.selectFrom('holdline_conversations').select('principal_id').where('tenant', 'is not', null);
  if (principalId !== undefined) query = query.where('principal_id', '=', principalId);
  return (await query.limit(1).executeTakeFirst()) !== undefined;
}
