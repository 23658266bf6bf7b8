import type { Verdict } from './events';
import type { Locked, Scope } from './schema';

/** A signal returns nothing, so its verdict is left here. It is null while the signal waits for a worker. */
export interface Receipt {
  signal: string;
  id: string;
  verdict: Verdict | null;
  problem?: string | null;
  /** The run that Temporal gave the signal to. */
  run_id?: string | null;
  /** Kept until the verdict, in case that run ends without reading it. */
  payload?: string | null;
}

/** The first verdict on a signal stands. */
export async function saveReceipt({ db, id, row }: Locked, receipt: Receipt): Promise<void> {
  const { verdict, problem = null } = receipt;
  await db
    .insertInto('holdline_receipts')
    .values({ conversation_id: id, position: row.last_offset, ...receipt, problem })
    .onConflict((conflict) =>
      conflict
        .columns(['conversation_id', 'signal', 'id'])
        .doUpdateSet({ verdict, problem, ...(verdict && { payload: null }) })
        .where('holdline_receipts.verdict', 'is', null),
    )
    .execute();
}

function receipts({ db, id }: Scope) {
  return db
    .selectFrom('holdline_receipts')
    .select(['signal', 'id', 'verdict', 'problem', 'run_id', 'payload'])
    .where('conversation_id', '=', id);
}

export function readReceipt(scope: Scope, signal: string, id: string): Promise<Receipt | undefined> {
  return receipts(scope).where('signal', '=', signal).where('id', '=', id).executeTakeFirst();
}

export function unjudgedReceipts(scope: Scope): Promise<Receipt[]> {
  return receipts(scope).where('verdict', 'is', null).orderBy('position').execute();
}

/** Oldest first. */
export async function recentReceipts(scope: Scope, limit: number): Promise<Receipt[]> {
  const newest = await receipts(scope)
    .where('verdict', 'is not', null)
    .orderBy('position', 'desc')
    .limit(limit)
    .execute();
  return newest.reverse();
}
