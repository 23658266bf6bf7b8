import type { FileRow, Locked, Scope } from '../schema';

export type FileFacts = Omit<FileRow, 'data'>;

/** Leaves a file as it is if its id is there. */
export async function addFile({ db, id }: Locked, file: FileRow): Promise<void> {
  await db
    .insertInto('holdline_files')
    .values({ conversation_id: id, ...file })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

function filesOf({ db, id }: Scope) {
  return db
    .selectFrom('holdline_files')
    .select(['id', 'message_id', 'media_type', 'size', 'pages'])
    .where('conversation_id', '=', id);
}

export function listFiles(scope: Scope): Promise<FileFacts[]> {
  return filesOf(scope).orderBy('message_id').orderBy('id').execute();
}

export function findFile(scope: Scope, fileId: string): Promise<FileRow | undefined> {
  return filesOf(scope).select('data').where('id', '=', fileId).executeTakeFirst();
}
