import type { PrincipalAttributes } from '../../contract/principal';
import type { SignalMethod } from '../../contract/signal-methods';
import type { Ruling } from '../../contract/verdicts';
import type { Conversation } from '../conversation';

/** For input that is put together at run time, as by a route or a command. The method checks it. */
export function callSignalMethod(
  chat: Conversation,
  method: SignalMethod,
  input: Record<string, unknown>,
): Promise<Ruling> {
  if (method !== 'updatePrincipal') return chat[method](input as never);
  return chat.updatePrincipal(input.attributes as PrincipalAttributes, { id: input.id as string | undefined });
}
