import type { EventBody } from '../../contract/events';
import type { Db } from '../schema';

const PREVIEW_LENGTH = 140;
const IDS_PER_QUERY = 200;

/** How the first message of each conversation begins, on one line. Of one without words, its files' names. */
export async function readPreviews(db: Db, conversations: { id: string }[]): Promise<Map<string, string>> {
  const previews = new Map<string, string>();
  for (let from = 0; from < conversations.length; from += IDS_PER_QUERY) {
    const ids = conversations.slice(from, from + IDS_PER_QUERY).map(({ id }) => id);
    for (const { id, json } of await firstMessages(db, ids)) if (json) previews.set(id, previewOf(json));
  }
  return previews;
}

function firstMessages(db: Db, ids: string[]) {
  return db
    .selectFrom('holdline_conversations as conversation')
    .select((outer) => [
      'id',
      outer
        .selectFrom('holdline_events')
        .select('json')
        .whereRef('conversation_id', '=', 'conversation.id')
        .where('json', 'like', '{"type":"message"%')
        .orderBy('position')
        .limit(1)
        .as('json'),
    ])
    .where('id', 'in', ids)
    .execute();
}

function previewOf(json: string): string {
  const { text, files = [] } = JSON.parse(json) as Extract<EventBody, { type: 'message' }>;
  const line = (text.trim() || files.map(({ name }) => name).join(', ')).replace(/[\s\p{Cc}]+/gu, ' ');
  return line.length > PREVIEW_LENGTH ? `${line.slice(0, PREVIEW_LENGTH).replace(/\p{Cs}$/u, '')}…` : line;
}
