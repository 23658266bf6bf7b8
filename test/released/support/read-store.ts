import type { RemoteClient } from './remote-client';

/** All that a client shows of a store, as JSON. An export holds every event. */
export async function readStore(client: RemoteClient) {
  const list = await client.conversations();
  const conversations = {};
  for (const { id } of list) {
    const chat = client.conversation(id);
    const exported = await chat.export();
    // An export's calls come in no fixed order.
    exported.calls.sort((one, other) => (one.toolUseId < other.toolUseId ? -1 : 1));
    conversations[id] = { status: await chat.status(), export: exported };
  }
  const tenants = {};
  for (const tenant of ['acme', 'globex', '7']) {
    tenants[tenant] = {
      list: await client.conversations({ tenant }),
      inbox: await client.approvals({ tenant }),
      report: await client.report({ tenant }),
      cases: (await client.desk({ staffId: 'sam', tenant }).cases()).items,
      staffNames: await client.staffNames({ tenant }),
    };
  }
  const readings = {
    agents: await client.agents(),
    list,
    inbox: await client.approvals(),
    staffInbox: await client.approvals({ forStaff: true }),
    conversations,
    undelivered: await client.undelivered(),
    report: await client.report(),
    tenants,
  };
  return JSON.parse(JSON.stringify(readings));
}
