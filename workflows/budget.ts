import type { Spending, Status, Usage } from '../store/status';
import type { Settings, Snapshot } from './state';

/** Comes back with every model call and every save. */
export interface Account {
  /** The conversation's total, with the attempts that failed or were given up. */
  usage: Usage;
  /** Null from a worker that does not know the agent. */
  settings: Settings | null;
}

export function applyAccount(state: Snapshot, { usage, settings }: Account): void {
  // Activities can finish out of order, and the total only grows.
  if (tokens(usage) >= tokens(state.usage.total)) state.usage.total = usage;
  state.settings = settings ?? state.settings;
}

export function spending({ usage: { total, beforeTurn }, rounds }: Snapshot): Status['usage'] {
  const turn = { ...total };
  for (const key of Object.keys(turn) as (keyof Usage)[]) turn[key] = Number((total[key] - beforeTurn[key]).toFixed(9));
  const withCounts = (usage: Usage, rounds: number): Spending => ({ rounds, tokens: tokens(usage), ...usage });
  return { turn: withCounts(turn, rounds.turn), conversation: withCounts(total, rounds.conversation) };
}

/** Checked before each round, so the last round can take a turn past its limit. */
export function isBudgetSpent(state: Snapshot): boolean {
  if (!state.settings) return false;
  const { budget } = state.settings;
  const { turn, conversation } = spending(state);
  return (
    turn.rounds >= budget.roundsPerTurn ||
    turn.tokens >= (budget.tokensPerTurn ?? Infinity) ||
    conversation.tokens >= (budget.tokensPerConversation ?? Infinity) ||
    conversation.usd >= (budget.usdPerConversation ?? Infinity)
  );
}

function tokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheWriteTokens;
}
