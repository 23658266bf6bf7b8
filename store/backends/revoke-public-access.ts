import { sql, type QueryExecutorProvider } from 'kysely';
import { isPostgres } from '../dialect';

/**
 * Supabase serves a schema to anyone with the project's public key, as the roles `anon` and `authenticated`, and
 * grants them whatever is created there. This takes back all that they hold on our tables, sequences and functions,
 * by name or as part of PUBLIC. Row security would also shut out the roles that were granted access on purpose.
 */
export async function revokePublicAccess(db: QueryExecutorProvider): Promise<void> {
  if (!isPostgres(db)) return;
  const { rows } = await sql<{ statement: string }>`
    with api_roles as (select oid from pg_roles where rolname in ('anon', 'authenticated')),
    ours as (
      select 'table' as kind, oid::regclass::text as name, relowner as owner, relacl as grants
      from pg_class where starts_with(relname, 'holdline_') and pg_table_is_visible(oid)
      union all
      select 'routine', oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner))
      from pg_proc where starts_with(proname, 'holdline_') and pg_function_is_visible(oid))
    select distinct format('revoke all on %s %s from %s cascade', kind, name,
      case grantee when 0 then 'public' else grantee::regrole::text end) as statement
    from ours, aclexplode(grants)
    where pg_has_role(owner, 'usage') and grantee <> owner
      and exists (select from api_roles where grantee in (oid, 0))`.execute(db);
  if (rows.length > 0) await sql.raw(rows.map(({ statement }) => statement).join('; ')).execute(db);
}
