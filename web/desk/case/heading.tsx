import { useEffect } from 'preact/hooks';
import type { Case } from '../../../client';
import { get, post } from '../../api';
import { inWords } from '../../format';
import { useLoad } from '../../hooks';
import { Feedback } from '../../parts';
import { When } from '../time';
import { tellTheList, useCase, useSend } from './context';

/** Whose case it is, and who works on it. */
export function CaseHeading() {
  const { path, me, status, who } = useCase();
  const { send, isBusy, error, verdict } = useSend();
  const casePath = `cases/${status.id}`;
  const { data: listed } = useLoad(() => get<Case>(casePath), `${status.offset} ${isBusy}`, true);
  const claim = listed?.claim;
  const act = (route: string, body?: object) => () => void send(route, body);

  // Each poll gives a new `listed`, which tries again after a failure or once the tab is looked at.
  useEffect(() => {
    if (!listed?.unread || document.hidden) return;
    post(`${casePath}/read`, { offset: status.offset }).then(tellTheList, () => undefined);
  }, [listed]);

  const isMine = claim?.by === me.id;
  return (
    <div class="heading">
      <div class="case-title">
        <h1 tabIndex={-1} dir="auto">
          {status.principalId}
        </h1>
        <span class={`badge ${status.state}`}>{inWords(status.state)}</span>
        <p class="muted" role="status">
          {claim ? (
            <span class={isMine ? undefined : 'held'}>
              <bdi>{who(claim.by)}</bdi> claimed this <When at={claim.at} />
            </span>
          ) : (
            listed && 'Not claimed'
          )}
        </p>
      </div>
      <div class="actions">
        {claim && !isMine ? (
          <button key="force" aria-disabled={isBusy} onClick={act(`${casePath}/claim`, { force: true })}>
            Claim instead
          </button>
        ) : (
          <button data-key="claim" aria-disabled={isBusy} onClick={act(`${casePath}/${isMine ? 'release' : 'claim'}`)}>
            {isMine ? 'Release' : 'Claim'}
          </button>
        )}
        {status.state !== 'closed' && status.handoff?.by !== me.id && (
          <button key="takeover" aria-disabled={isBusy} onClick={act(`${path}/takeover`)}>
            Take over
          </button>
        )}
      </div>
      <Feedback error={error} queued={verdict === 'queued'} />
    </div>
  );
}
