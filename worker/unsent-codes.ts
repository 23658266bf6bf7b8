import { Runtime } from '@temporalio/worker';
import type { Services } from '../activities/services';
import { CODE_NOT_SENT, mailCode, newCode } from '../activities/visitors/mail-code';
import { CODE_LIMITS } from '../contract/visitors';
import { readConversation } from '../store/conversations/conversations';
import { readCall, toolUseOf } from '../store/ledger/ledger';
import { listUnsentCodes, replaceCode } from '../store/visitors/codes';

/** Starts another try of each code's mail that is due. It waits for none, so a server that hangs holds up no other. */
export async function mailUnsentCodes(
  { store, agents }: Pick<Services, 'store' | 'agents'>,
  onFailure: () => void,
): Promise<void> {
  const senders = [...agents.values()].flatMap(({ name, visitors }) => (visitors?.sendMail ? name : []));
  if (senders.length === 0) return;
  for (const unsent of await listUnsentCodes(store.db, senders)) {
    const { conversation_id: conversationId, tool_use_id: toolUseId, created_at } = unsent;
    const code = newCode();
    if (!(await replaceCode(store.db, unsent, code))) continue;
    const scope = store.scope(conversationId);
    const conversation = await readConversation(scope);
    const address = (toolUseOf(await readCall(scope, toolUseId)).input as { address: string }).address.toLowerCase();
    const minutes = Math.floor(CODE_LIMITS.minutes - (Date.now() - Date.parse(created_at)) / 60_000);
    const agent = agents.get(conversation.agent);
    void mailCode({ store, agent, conversation, toolUseId, address, code, minutes }).then((error) => {
      if (!error) return;
      Runtime.instance().logger.error(CODE_NOT_SENT, { conversationId, error });
      onFailure();
    });
  }
}
