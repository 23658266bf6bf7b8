// The shop after a deploy that has added a member to `notify`.
import { appendFileSync } from 'node:fs';
import { defineAgent, type EventType, type Notification } from 'holdline';
import agents from './agent';

function audit({ id }: Notification<EventType>) {
  appendFileSync(`${process.env.SHOP_FOLDER}/audited`, `${JSON.stringify(id)}\n`);
}

const { name, model, system, tools, notify } = agents[0];
export default defineAgent({
  name,
  model,
  system,
  tools,
  notify: [notify, Object.assign(audit, { alsoHears: ['turn_ended'] as const })],
});
