import { reply, toolUse } from '../../../testing/fake-claude/builders';
import { until } from '../support/until';
import type { Recording, Setup } from './recording';

export { apiError, reply, toolUse } from '../../../testing/fake-claude/builders';

export interface Scenario extends Setup {
  play: (t: Recording) => Promise<unknown>;
}

export type Scenarios = Record<string, Scenario>;

/** A call about an order of its own, so that it repeats no other. */
export const call = (tool: string, id: string) => toolUse(tool, { order: id }, id);

export const replyWithCall = (tool: string, id: string) => reply(call(tool, id));

/** Waits until the workflow has saved such an event, and has come to rest. */
export async function untilSaved(t: Recording, test: (event) => boolean): Promise<void> {
  await until(async () => (await t.chat.export()).events.some(test));
  await t.runs.untilQuiet();
}
