import { reply, toolUse } from '../../../testing/fake-claude/builders';
import type { AgentChanges } from './agent';
import type { Recording } from './recording';

export { apiError, reply, toolUse } from '../../../testing/fake-claude/builders';

export interface Scenario extends AgentChanges {
  /** Options of `startWorker`. */
  worker?: object;
  encrypted?: boolean;
  /** Runs on a time-skipping server of its own, which has no search attributes. */
  skipsTime?: boolean;
  /** Answers for Claude when the scripted responses have run out. Default: a short text. */
  respond?: (request) => unknown;
  play: (t: Recording) => Promise<unknown>;
}

export type Scenarios = Record<string, Scenario>;

/** A call about an order of its own, so that it repeats no other. */
export const call = (tool: string, id: string) => toolUse(tool, { order: id }, id);

export const replyWithCall = (tool: string, id: string) => reply(call(tool, id));
