import { sql, type RawBuilder } from 'kysely';
import { isPostgres } from './dialect';
import type { Db } from './schema';

/** Rows as a table in a query. They travel as one parameter, so the query's text is the same for any number of them. */
export function tableOf<Row extends Record<string, string | number>>(db: Db, rows: [Row, ...Row[]]): RawBuilder<Row> {
  const columns = Object.entries(rows[0]).map(([name, value], index) => {
    const type = sql.raw(typeof value === 'number' ? 'bigint' : 'text');
    return sql`cast(value ->> ${sql.lit(index)} as ${type}) as ${sql.id(name)}`;
  });
  const names = Object.keys(rows[0]);
  const json = JSON.stringify(rows.map((row) => names.map((name) => storable(row[name] as string | number))));
  const elements = isPostgres(db) ? sql`jsonb_array_elements(${json})` : sql`json_each(${json})`;
  return sql<Row>`(select ${sql.join(columns)} from ${elements})`;
}

export const hasRows = <Row>(rows: Row[]): rows is [Row, ...Row[]] => rows.length > 0;

/** PostgreSQL would fail the whole query over one mistyped id. Content is JSON, where these are escaped. */
function storable(value: string | number): string | number {
  return typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\ufffd') : value;
}
