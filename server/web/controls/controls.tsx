import { useState } from 'preact/hooks';
import type { Me } from '../api';
import { Feedback, Placeholder } from '../parts';
import '../styles/report.css';
import '../styles/controls.css';
import { AgentControls } from './agent-controls';
import { ChangeDialog } from './change-dialog';
import type { Setting } from './control-words';
import { History, HISTORY_PAGE } from './history';
import { useControls } from './use-controls';

export function ControlsPage({ me }: { me: Me }) {
  const { data, error } = useControls(HISTORY_PAGE);
  const [asked, setAsked] = useState<Setting>();
  return (
    <main class="report controls stack">
      <h1>Controls{me.tenant !== undefined && ` of ${me.tenant}`}</h1>
      <p class="muted">{data?.readOnly ?? 'A change holds at once, for every write and reply that has not begun.'}</p>
      {data ? <Feedback error={error} /> : <Placeholder error={error} />}
      {data?.agents.length === 0 && <p>No assistant is running yet.</p>}
      {data?.agents.map((agent) => (
        <AgentControls
          key={agent.name}
          agent={agent}
          current={data.current.filter((one) => one.agent === agent.name)}
          me={me}
          onAsk={data.readOnly ? undefined : setAsked}
        />
      ))}
      {data && <History newest={data.history} me={me} />}
      {asked && <ChangeDialog asked={asked} onClose={() => setAsked(undefined)} />}
    </main>
  );
}
