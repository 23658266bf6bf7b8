// The part of the user's program that needs release 0.2.0 or later.
import { defineAgent, defineTool, later, workflowTool } from 'holdline';
import { expiresAfter, input, notify, pay, record, trouble } from './backend';

export function defineTravel() {
  const write = (name: string, approval, run = pay) =>
    defineTool({ name, description: `Pays a ${name}.`, input, effect: 'idempotent', approval, run });

  function crm({ id, principal, event }) {
    if (trouble[`crm for ${principal.id}`]) throw new Error('The CRM is down.');
    record('crm', { id, type: event.type });
  }

  return defineAgent({
    name: 'travel',
    model: 'claude-sonnet-5-6',
    system: 'You help the passengers of an airline.',
    attachments: true,
    canWithdraw: true,
    tools: [
      write('rebooking', [
        { from: 'customer', expiresAfter, terms: (_input, { principal }) => ({ fare: principal.fare ?? 100 }) },
        { from: 'staff', expiresAfter, count: 2, escalate: { after: '9 years', role: 'manager' } },
      ]),
      write('payout', [
        { from: 'staff', expiresAfter },
        { from: 'staff', expiresAfter, role: 'manager' },
      ]),
      write('parcel', 'none', async (given) => (await pay(given), later({ expiresAfter }))),
      // No worker serves this workflow, so it stays open.
      workflowTool({
        name: 'transfer',
        description: 'Books a transfer.',
        input,
        approval: 'none',
        expiresAfter,
        workflowType: 'transfer',
        taskQueue: 'transfers',
      }),
    ],
    notify: [notify, crm],
  });
}
