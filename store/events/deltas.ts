import type { EventBody } from '../../contract/events';
import type { Backend } from '../backends/backend';
import type { FenceRow } from '../schema';
import { hasRows, tableOf } from '../table-of';

export interface Delta {
  conversationId: string;
  event: Extract<EventBody, { type: 'text_delta' }>;
  mayWrite: (row: FenceRow) => boolean;
  /** Called before the commit, whose answer may get lost. */
  onWritten: (offset: number) => void;
}

/**
 * Appends many conversations' deltas in one commit, and tells of each whether it went in. One whose row another
 * writer holds is left out, so that no conversation holds up the rest.
 */
export function appendDeltas({ db, lockUnlessHeld }: Backend, deltas: Delta[]): Promise<boolean[]> {
  return db.transaction().execute(async (transaction) => {
    const ids = deltas.map(({ conversationId }) => conversationId);
    const rowsById = new Map((await lockUnlessHeld(transaction, ids)).map((row) => [row.id, row]));
    const at = new Date().toISOString();
    const added = deltas.map(({ conversationId: id, event, mayWrite, onWritten }) => {
      const row = rowsById.get(id);
      if (!row || !mayWrite(row)) return undefined;
      rowsById.delete(id);
      onWritten(row.last_offset + 1);
      return { id, position: row.last_offset + 1, at, json: JSON.stringify(event), reply: event.replyId };
    });

    const rows = added.filter((row) => row !== undefined);
    if (hasRows(rows)) {
      const table = tableOf(transaction, rows).as('added');
      await transaction
        .insertInto('holdline_events')
        .columns(['conversation_id', 'position', 'at', 'json'])
        .expression((query) => query.selectFrom(table).select(['added.id', 'added.position', 'added.at', 'added.json']))
        .execute();
      await transaction
        .updateTable('holdline_conversations')
        .from(table)
        .set((on) => ({ last_offset: on.ref('added.position'), streaming_reply: on.ref('added.reply') }))
        .whereRef('holdline_conversations.id', '=', 'added.id')
        .execute();
    }
    return added.map((row) => row !== undefined);
  });
}
