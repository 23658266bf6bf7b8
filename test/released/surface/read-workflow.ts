import type { Client as Temporal } from '@temporalio/client';
import type { RemoteConversation } from '../support/remote-client';
import { eventsOf, UNTIL_JUDGED } from '../support/shop-steps';
import { SIGNAL_SAMPLES } from './signal-samples';
import { pathOf, type Surface } from './surface';

/** What Temporal's own tools can send to a conversation, and ask of it. `openWaiting` gives one whose call waits. */
export async function readWorkflow(
  temporal: Temporal,
  openWaiting: () => Promise<RemoteConversation>,
): Promise<Surface> {
  const workflowOf = async (chat: RemoteConversation) => temporal.workflow.getHandle((await chat.export()).workflowId);
  let chat = await openWaiting();
  const workflow = await workflowOf(chat);
  const { definition } = await workflow.query('__temporal_workflow_metadata');
  const { searchAttributes } = await workflow.describe();
  const surface: Surface = { [`workflow ${definition.type}`]: {} };
  for (const name of Object.keys(searchAttributes).filter((name) => name.startsWith('Holdline'))) {
    surface[`search attribute ${name}`] = {};
  }

  for (const { name } of definition.queryDefinitions.filter(({ name }) => !name.startsWith('__'))) {
    surface[`query ${name}`] = {};
  }
  if (surface['query status']) addFields(surface, 'query status', await workflow.query('status'));

  const countIgnored = async () => (await eventsOf(chat, 'signal_ignored')).length;
  async function isTaken(signal: string, payload: object) {
    // A sample of `close` ends the run.
    if ((await chat.status()).state === 'closed') chat = await openWaiting();
    const ignored = await countIgnored();
    await (await workflowOf(chat)).signal(signal, payload);
    // Signals are judged in order, so this verdict comes after the sample's.
    await chat.withdraw({ toolUseId: 'none' }, UNTIL_JUDGED);
    return (await countIgnored()) === ignored;
  }
  if (await isTaken('message', {})) throw new Error('An empty message left no signal_ignored event to go by.');

  for (const { name } of definition.signalDefinitions) {
    surface[`signal ${name}`] = {};
    if (!SIGNAL_SAMPLES[name]) continue;
    const { least, others } = SIGNAL_SAMPLES[name];
    const samples = { [`only {${Object.keys(least).join(', ')}}`]: {}, ...others };
    for (const [label, fields] of Object.entries(samples)) {
      if (await isTaken(name, { ...least, ...fields })) surface[pathOf(`signal ${name}`, label)] = {};
    }
  }
  return surface;
}

function addFields(surface: Surface, parent: string, value: object) {
  for (const [key, field] of Object.entries(value)) {
    const path = pathOf(parent, Array.isArray(value) ? 'each' : key);
    surface[path] = { type: typeof field, isOutput: true };
    if (field && typeof field === 'object') addFields(surface, path, field);
  }
}
