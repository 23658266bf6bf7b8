import type { Agent, ClaudeClient } from '../agent/define-agent';
import { usageOf } from '../store/conversations';
import { outboxOf } from '../store/event-log';
import type { ConversationRow } from '../store/schema';
import type { Store } from '../store/store';
import type { Account } from '../workflows/budget';

/** An agent whose client has been made. */
export type LoadedAgent = Agent & { client: ClaudeClient };

export interface Services {
  store: Store;
  agents: Map<string, LoadedAgent>;
  /** The number of history events after which a workflow continues as new. */
  historyLimit: number;
}

export function accountOf({ agents, historyLimit }: Services, row: ConversationRow): Account {
  const agent = agents.get(row.agent);
  return {
    usage: usageOf(row),
outbox: outboxOf(row),
    settings: agent ? { budget: agent.budget, idleTimeout: agent.idleTimeout, historyLimit } : null,
  };
}
