import type { CaseCounts, CaseOrder, CaseView } from '../../../../client';
import { inWords } from '../../format';
import { FIRST_PAGE, go, linkTo, startOf, type Address } from '../address';
import { ORDERS, VIEWS } from './views';

export function Views({ address, counts }: { address: Address; counts?: CaseCounts }) {
  return (
    <div class="views" role="group" aria-label="Views">
      {(Object.keys(VIEWS) as CaseView[]).map((view) => (
        <a key={view} href={linkTo(startOf(view))} aria-current={view === address.view}>
          {/* The counts know nothing of a search. */}
          {VIEWS[view].name} {counts && !address.q && <b>{counts[view].toLocaleString('en')}</b>}
        </a>
      ))}
    </div>
  );
}

export function Filters({ address, agents }: { address: Address; agents: string[] }) {
  const choices = [...new Set(agents.concat(address.agent ?? []))];
  return (
    <div class="inbox-filters">
      <select
        aria-label="Order"
        value={address.order}
        onChange={({ currentTarget }) => go({ order: currentTarget.value as CaseOrder, ...FIRST_PAGE })}
      >
        {Object.entries(ORDERS).map(([order, name]) => (
          <option key={order} value={order}>
            {name}
          </option>
        ))}
      </select>
      {(choices.length > 1 || address.agent) && (
        <select
          aria-label="Agent"
          value={address.agent ?? ''}
          onChange={({ currentTarget }) => go({ agent: currentTarget.value, ...FIRST_PAGE })}
        >
          <option value="">All agents</option>
          {choices.map((agent) => (
            <option key={agent} value={agent}>
              {inWords(agent)}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
