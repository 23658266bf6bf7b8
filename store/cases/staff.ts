import type { Db } from '../schema';
import type { TenantFilter } from '../conversations/tenants';

export async function saveStaffName(db: Db, tenant: TenantFilter, id: string, name: string): Promise<void> {
  await db
    .insertInto('holdline_staff')
    .values({ tenant: tenant ?? '', id, name })
    .onConflict((conflict) => conflict.columns(['tenant', 'id']).doUpdateSet({ name }))
    .execute();
}

export async function listStaffNames(
  db: Db,
  { tenant, ids }: { tenant?: TenantFilter; ids?: string[] },
): Promise<Record<string, string>> {
  if (ids?.length === 0) return {};
  let query = db
    .selectFrom('holdline_staff')
    .select(['id', 'name'])
    .where('tenant', '=', tenant ?? '');
  if (ids) query = query.where('id', 'in', ids);
  return Object.fromEntries((await query.execute()).map(({ id, name }) => [id, name]));
}
