import type { AttachedFile } from '../../contract/files';
import { readMessages } from '../../store/events/event-log';
import { findFile, listFiles } from '../../store/conversations/files';
import type { Scope } from '../../store/schema';
import { isStorable } from '../input-schemas';

export type StoredFile = AttachedFile & { data: Buffer };

export async function fetchFile(scope: Scope, id: string): Promise<StoredFile | undefined> {
  const row = isStorable(id) ? await findFile(scope, id) : undefined;
  if (!row) return undefined;
  // Only the event has the name, as redaction left it. A send that failed half way leaves a file without one.
  const [message] = await readMessages(scope, [`message:${row.message_id}`]);
  const named = message?.type === 'message' ? message.files?.find((file) => file.id === id) : undefined;
  return { id, name: named?.name ?? 'file', mediaType: row.media_type, size: row.size, data: row.data };
}

/** With their bytes in base64. */
export async function exportFiles(scope: Scope): Promise<(AttachedFile & { data: string })[]> {
  const files = [];
  for (const { id } of await listFiles(scope)) {
    const file = await fetchFile(scope, id);
    if (file) files.push({ ...file, data: file.data.toString('base64') });
  }
  return files;
}
