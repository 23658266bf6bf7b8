import { hash } from 'node:crypto';
import stringify from 'safe-stable-stringify';

export interface CallBlock {
  id: string;
  name: string;
  input: unknown;
  toolset_name?: string | null;
}

/** Whether both the API and a signal take this id. A gateway may give any, or none. */
export function isUsableId(id: unknown): boolean {
  return typeof id === 'string' && /^[\w-]{1,128}$/.test(id);
}

/** Equal for two calls with the same tool and input. */
export function requestOf({ toolset_name, name, input }: CallBlock): string {
  return stringify([toolset_name ?? null, name, input]);
}

/** What every replacement for this call's id begins with. It is the same when a reset brings the call again. */
export function replacementPrefix(type: string, call: CallBlock): string {
  const digest = hash('sha256', JSON.stringify([call.id, requestOf(call)])).slice(0, 20);
  return `${{ server_tool_use: 'srvtoolu', mcp_tool_use: 'mcptoolu' }[type] ?? 'toolu'}_${digest}_`;
}

/** The ids that a call may go by, best first and without end: its own, and then replacements. */
export function* idsFor(call: CallBlock & { type: string }): Generator<string, never> {
  if (isUsableId(call.id)) yield call.id;
  const prefix = replacementPrefix(call.type, call);
  for (let count = 1; ; count++) yield `${prefix}${count}`;
}
