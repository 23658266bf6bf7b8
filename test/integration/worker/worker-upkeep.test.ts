import { AgentListing } from '../../../worker/agent-listing';
import { Cleanups } from '../../../worker/cleanups';
import { useDeployments } from '../../support/deployments';
import { eventually, useTemporal } from '../../support/harness';
import { useProcesses } from '../../support/processes';
import { useTemporalRequests } from '../../support/temporal-requests';

const temporal = useTemporal({ skipTime: false });
const deploy = useDeployments(temporal, useProcesses());
const recordRequests = useTemporalRequests();

test('an agent leaves the list when its workers have been replaced, and not when they are only down', async () => {
  const shop = await deploy();
  const billing = await deploy({ databaseUrl: shop.settings.databaseUrl });
  await (await billing.work({ name: 'billing' })).stop();
  await (await shop.work({ name: 'support' })).stop();
  expect(await shop.client.agents()).toEqual(['billing', 'support']);

  await shop.work({ name: 'helpdesk' });

  await eventually(async () => !(await shop.client.agents()).includes('support'));
  expect(await shop.client.agents()).toEqual(['billing', 'helpdesk']);
});

test('leases that ran out in an outage unlist no agent, until their workers have had time to renew them', async () => {
  const { client, internals } = await deploy();
  onTestFinished(() => vi.useRealTimers());
  const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1_000);
  const listingOf = (name) => new AgentListing(internals, () => [{ name, tools: [] }]);
  const [support, billing, killed] = ['support', 'billing', 'killed'].map(listingOf);
  for (const listing of [support, billing, killed]) await listing.renew();

  pass(120);
  await support.unlistReplaced();
  await support.renew();
  await support.unlistReplaced();
  const restarted = listingOf('support');
  await restarted.renew();
  await restarted.unlistReplaced();
  expect(await client.agents()).toEqual(['billing', 'killed', 'support']);

  for (let renewal = 0; renewal < 3; renewal++) {
    pass(10);
    for (const listing of [support, billing]) await listing.renew();
    await support.unlistReplaced();
  }
  expect(await client.agents()).toEqual(['billing', 'support']);
});

test('an agent without a lease leaves the list only if its conversations ran on this task queue', async () => {
  const { client, internals, store, open } = await deploy();
  await store.db
    .insertInto('holdline_agents')
    .values([{ name: 'support' }, { name: 'elsewhere' }])
    .execute();
  await open();

  for (const name of ['helpdesk', 'sales']) {
    const listing = new AgentListing(internals, () => [{ name, tools: [] }]);
    await listing.renew();
    await listing.unlistReplaced();
  }

  expect(await client.agents()).toEqual(['elsewhere', 'helpdesk', 'sales']);
});

test('search attributes come into use after an error at start-up', async () => {
  recordRequests({ failFirst: 'CountWorkflowExecutions' });
  const { open, work } = await deploy();
  await work();
  const chat = await open();

  await eventually(async () => {
    await chat.send('Hello');
    await chat.settled();
    const { searchAttributes } = await temporal.server.temporal.workflow.getHandle(chat.workflowId).describe();
    return searchAttributes.HoldlineAgent;
  });
});

test('a failing clean-up skips no other, and does not hide the error that led to it', async () => {
  const closed = [];
  const cleanups = new Cleanups();
  const steps = [() => closed.push('store'), () => Promise.reject(new Error('Stuck')), () => closed.push('worker')];

  cleanups.add(...steps);
  await expect(cleanups.run()).rejects.toThrow('Stuck');
  cleanups.add(...steps);
  await expect(cleanups.guard(() => Promise.reject(new Error('No key')))).rejects.toThrow('No key');

  expect(closed).toEqual(['worker', 'store', 'worker', 'store']);
});
