import type { Kysely } from 'kysely';
import { dropCaseTriggers } from './case-triggers';
import { closeOutboxes } from './outboxes';
import { addRepeatGuards } from './repeat-guards';
import { addSideWorkflows } from './side-workflows';
import { mergeTenantColumns } from './tenants';

const PARTS = [addRepeatGuards, mergeTenantColumns, addSideWorkflows, closeOutboxes, dropCaseTriggers];

export async function addVersion03(db: Kysely<unknown>): Promise<void> {
  for (const add of PARTS) await add(db);
}
