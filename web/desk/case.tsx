import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { post, type Me } from '../api';
import { Composer } from '../composer';
import { useConversation } from '../hooks';
import { useNames } from './names';
import { Feedback, Placeholder } from '../parts';
import '../styles/desk-case.css';
import { Transcript } from '../transcript';
import { Budget } from './budget';
import { Cards } from './cards';
import { CaseContext, tellTheList } from './case-context';
import { CaseHeading } from './case-heading';
import { Handoff } from './handoff';
import { Upcoming } from './upcoming';

export function Case({ id, me }: { id: string; me: Me }) {
  const { events, status, error } = useConversation(id);
  const nameOf = useNames();
  const root = useFocusOnHeading();
  const path = `conversations/${id}`;
  if (!status && !error) return <Placeholder />;
  if (!status)
    return (
      <Unavailable title="This case cannot be opened">
        <Feedback error={error} />
      </Unavailable>
    );
  if (!status.workflowId)
    return <Unavailable title="This is your own conversation">A colleague has to handle it.</Unavailable>;

  const who = (person: string, self = 'You') => (person === me.id ? self : nameOf(person));
  return (
    <CaseContext.Provider value={{ path, me, status, events, who }}>
      <div class="case" ref={root} onClickCapture={dropSecondClick}>
        <CaseHeading />
        <Feedback error={error} />
        <div class="case-body">
          <div class="case-side">
            <section class="case-work" aria-label="What waits for people">
              <Cards />
              {status.handoff && <Handoff handoff={status.handoff} />}
            </section>
            <section class="case-facts" aria-label="About this case">
              <Upcoming status={status} />
              <Budget />
              <p class="muted">
                Agent {status.agent} · conversation <code>{id}</code>
              </p>
              {me.temporalUiUrl && (
                <a href={`${me.temporalUiUrl}/workflows/${status.workflowId}`} target="_blank" rel="noreferrer">
                  Open in Temporal UI
                </a>
              )}
            </section>
          </div>
          <div class="pane">
            <Transcript path={path} events={events} status={status} viewer="staff" nameOf={nameOf} />
            {status.state !== 'closed' && (
              <Composer
                name={`staff:${id}`}
                label="Reply as staff"
                events={events}
                send={(text, key) => post(`${path}/replies`, { text }, key).finally(tellTheList)}
              />
            )}
          </div>
        </div>
      </div>
    </CaseContext.Provider>
  );
}

function Unavailable({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="placeholder">
      <h1 tabIndex={-1}>{title}</h1>
      {children}
    </div>
  );
}

/** The first click may have opened this case, or put another button under the pointer. */
function dropSecondClick(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest('.actions > button')) event.stopPropagation();
}

/** When the button that had the focus has done its work and gone, the focus goes to the heading. */
function useFocusOnHeading() {
  const root = useRef<HTMLDivElement>(null);
  const hadFocus = root.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus && document.activeElement === document.body) root.current?.querySelector('h1')?.focus();
  });
  return root;
}
