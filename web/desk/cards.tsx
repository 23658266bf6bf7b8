import { useState } from 'preact/hooks';
import type { InboxItem } from '../../client';
import { post } from '../api';
import { fromNow, inWords } from '../format';
import { useAction } from '../hooks';
import { Feedback } from '../parts';
import { DOUBTS } from './inbox';

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

export function DecisionCard({ path, item }: { path: string; item: Extract<InboxItem, { kind: 'approval' }> }) {
  const action = useAction();
  const original = item.input as Record<string, unknown>;
  const [edits, setEdits] = useState<Record<string, string>>({});
  const [json, setJson] = useState<string>();
  const [remarks, setRemarks] = useState({ reason: '', note: '' });
  const changed = Object.entries(edits).filter(([name, text]) => text !== asText(original[name]));
  const isEdited = json !== undefined || changed.length > 0;

  function editedInput(): unknown {
    const parse = (name: string, text: string): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        throw new Error(`${name} is not valid. Write numbers as 120.5, and anything else as JSON.`);
      }
    };
    if (json !== undefined) return parse('The input', json);
    const values = changed.map(
      ([name, text]) => [name, typeof original[name] === 'string' ? text : parse(inWords(name), text)] as const,
    );
    return { ...original, ...Object.fromEntries(values) };
  }

  const decide = (decision: string) =>
    action.run(async () =>
      post(`${path}/approvals/${item.toolUseId}`, {
        decision,
        reason: remarks.reason.trim() || undefined,
        note: remarks.note.trim() || undefined,
        input: decision === 'approve' && isEdited ? editedInput() : undefined,
      }),
    );

  if (item.from === 'customer')
    return (
      <section class="card">
        <h2>Waiting for the customer</h2>
        <p>{item.summary}</p>
      </section>
    );
  return (
    <section class="card" aria-label="Decision">
      <h2>{item.summary}</h2>
      <p class="muted">
        Asked {fromNow(item.since)} · expires {fromNow(item.expiresAt)}
        {item.role && ` · needs ${item.role}`}
      </p>
      {json === undefined ? (
        <>
          {Object.entries(original).map(([name, value]) => (
            <Field
              key={name}
              label={inWords(name)}
              value={edits[name] ?? asText(value)}
              onInput={(text) => setEdits({ ...edits, [name]: text })}
            />
          ))}
          <button
            class="link"
            onClick={() => action.run(() => Promise.resolve().then(() => setJson(asText(editedInput()))))}
          >
            Edit as JSON
          </button>
        </>
      ) : (
        <Field label="Input" value={json} onInput={setJson} />
      )}
      <Field
        label="Reason, which the customer may hear"
        value={remarks.reason}
        onInput={(reason) => setRemarks({ ...remarks, reason })}
      />
      <Field label="Note for staff" value={remarks.note} onInput={(note) => setRemarks({ ...remarks, note })} />
      <div class="actions">
        <button class="primary" disabled={action.busy} onClick={() => decide('approve')}>
          {isEdited ? 'Approve with changes' : 'Approve'}
        </button>
        <button class="danger" disabled={action.busy} onClick={() => decide('reject')}>
          Reject
        </button>
      </div>
      <Feedback {...action} />
    </section>
  );
}

export function DoubtCard({ path, item }: { path: string; item: Exclude<InboxItem, { kind: 'approval' }> }) {
  const action = useAction();
  const button = (label: string, happened: boolean) => (
    <button
      disabled={action.busy}
      onClick={() => action.run(() => post(`${path}/resolutions/${item.toolUseId}`, { happened }))}
    >
      {label}
    </button>
  );
  return (
    <section class="card">
      <h2>{DOUBTS[item.kind]}</h2>
      <p>
        {inWords(item.tool)} <code>{JSON.stringify(item.input)}</code>
      </p>
      <p class="muted">Look in your own system first. It will not be run again.</p>
      <div class="actions">
        {item.kind === 'late_finish'
          ? button('I have checked', true)
          : [button('It happened', true), button('It did not happen', false)]}
      </div>
      <Feedback {...action} />
    </section>
  );
}

function Field({ label, value, onInput }: { label: string; value: string; onInput: (text: string) => void }) {
  return (
    <label>
      <span>{label}</span>
      <textarea
        rows={1}
        aria-label={label}
        value={value}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
      />
    </label>
  );
}
