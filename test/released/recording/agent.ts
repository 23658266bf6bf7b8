import type { Backend } from './backend';
import type { Release } from './load-release';

const TOOLS = {
  status: { effect: 'read' },
  address: { effect: 'read', approval: { from: 'staff' } },
  refund: {
    effect: 'idempotent',
    approval: { from: 'staff', role: ({ amount = 0 }) => (amount > 100 ? 'manager' : 'staff') },
  },
  cancel_order: { effect: 'idempotent', approval: { from: 'customer' } },
  credit: { effect: 'idempotent', approval: 'none' },
  email: { effect: 'at-most-once', approval: 'none' },
};

export interface AgentChanges {
  /** Options of `defineAgent`. */
  agent?: object;
  /** Options of `defineTool`, by the tool's name. */
  tools?: Record<string, object>;
  /** Gives the agent a `notify` hook, or a list of two. */
  notifies?: boolean | 'list';
  /** Gives the agent `rebook`, which runs a workflow of the user's own on this task queue. */
  rebooksOn?: string;
}

/** The agent of every scenario. All of its own code goes through `backend`. */
export function defineRecordedAgent(release: Release, backend: Backend, client, changes: AgentChanges) {
  const { defineAgent, defineTool, z } = release;
  const tools = Object.entries(TOOLS).map(([name, rules]) =>
    defineTool({
      name,
      description: `Does ${name} for an order.`,
      input: z.object({ order: z.string(), amount: z.number().max(500).optional() }),
      timeout: '10 minutes',
      check: () => backend.pass(`${name}.check`),
      run: () => backend.pass(`${name}.run`),
      reconcile: () => backend.pass(`${name}.reconcile`),
      ...rules,
      ...changes.tools?.[name],
    }),
  );
  if (changes.rebooksOn) {
    const workflow = { workflowType: 'rebook', taskQueue: changes.rebooksOn };
    const input = z.object({ order: z.string() });
    tools.push(release.workflowTool({ name: 'rebook', description: 'Rebooks.', input, approval: 'none', ...workflow }));
  }
  const notify = () => backend.pass('notify');
  const audit = () => backend.pass('audit');
  return defineAgent({
    name: 'support',
    model: 'claude-sonnet-5-6',
    system: 'You help customers.',
    tools: [...tools, { type: 'web_search_20260318', name: 'web_search' }],
    canHandOver: true,
    client,
    ...(changes.notifies && { notify: changes.notifies === 'list' ? [notify, audit] : notify }),
    ...changes.agent,
  });
}
