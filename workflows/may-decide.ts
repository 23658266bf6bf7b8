import type { Payload } from './signals';
import type { Gate } from './state';

/** A decision without roles comes from an operator: someone who may signal the workflow directly. */
export function mayDecide(
  { by, roles }: Pick<Payload<'approval'>, 'by' | 'roles'>,
  gate: Gate,
  principalId: string,
): boolean {
  if (gate.from === 'customer') return by === principalId || !roles;
  return by !== principalId && (!roles || roles.includes(gate.role ?? 'staff'));
}
