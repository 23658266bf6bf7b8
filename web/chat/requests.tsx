import { useEffect } from 'preact/hooks';
import type { CustomerPending } from '../../contract/conversations';
import { ApiError, post } from '../api';
import { useAction } from '../hooks';
import { Feedback } from '../parts';
import { say } from '../words';
import { focusComposer } from './focus';
import { RequestCard, type Answer } from './request-card';

/** What waits in the conversation. A refusal is shown here, since its card may have gone. */
export function Requests({ path, pending }: { path: string; pending: CustomerPending[] }) {
  const action = useAction();
  // A click that was meant for what stood here a moment ago must not answer what stands here now.
  const subject = JSON.stringify(pending);

  useEffect(() => {
    addEventListener('sent', action.reset);
    return () => removeEventListener('sent', action.reset);
  }, []);

  // A plain request counts as version 1, so that a card from before a deploy cannot confirm new terms.
  function answer({ toolUseId, version = 1 }: CustomerPending, given: Answer): void {
    const send = () =>
      given === 'withdraw'
        ? post(`${path}/withdrawals/${toolUseId}`)
        : post(`${path}/approvals/${toolUseId}`, { decision: given, version });
    void action.run(() => send().catch(rewordRefusal));
    focusComposer();
  }

  return (
    <>
      {pending.map((item) => (
        <RequestCard
          key={item.toolUseId + item.kind}
          item={item}
          subject={subject}
          isBusy={action.isBusy}
          onAnswer={answer}
        />
      ))}
      <Feedback error={action.error} />
    </>
  );
}

function rewordRefusal(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 429) throw new Error(say('tooMany'));
  if (error.verdict === 'changed') throw new Error(say('changedMeanwhile'));
  throw error.verdict ? new Error(say('settledMeanwhile')) : error;
}
