import { CancellationScope, isCancellation } from '@temporalio/workflow';
import type { HAND_OVER as HandOver } from '../agent/hand-over';
import { bounded, local, persistent, unlessFailed } from './activities';
import { spentBudget } from './budget';
import { applyReport } from './calls';
import { handOff } from './handoff';
import type { Journal } from './journal';
import type { ActivityStep } from './next-step';
import { applyRound, unread } from './round';
import type { Call, Turn } from './state';
import { endTurn } from './turn';

const HAND_OVER: typeof HandOver = 'hand_over_to_staff';

export function perform(step: ActivityStep, journal: Journal): Promise<void> {
  switch (step.do) {
    case 'ask':
      return ask(journal, step.turn);
    case 'review':
      return review(journal, step.calls);
    case 'run':
      return run(journal, step.call);
    case 'recover':
      return recover(journal, step.call);
  }
}

async function ask(journal: Journal, turn: Turn): Promise<void> {
  const { conversationId, state } = journal;
  // A deploy may have raised the budget since the last turn, and a save brings the current one.
  if (state.rounds.turn === 0 && spentBudget(state)) await journal.save();
  const spent = spentBudget(state);
  if (spent) {
    handOff(state, { cause: 'budget', agentGoesOn: spent === 'turn' });
    return endTurn(state, 'budget');
  }

  state.rounds.turn++;
  state.rounds.conversation++;
  const transcript = unread(state, turn);
  const { askClaude } = persistent(`Claude, round ${state.rounds.turn}`);
  let step = 0;
  const { account, report } = await journal
    .ride('ask', (batch) => {
      step = batch.revision;
      return askClaude({ conversationId, transcript, cuts: turn.cuts, batch });
    })
    .catch((error: unknown) => {
      if (!isCancellation(error)) throw error;
      return CancellationScope.nonCancellable(() =>
        journal.ride('run', (batch) => persistent('Stop Claude').stopRound({ conversationId, step, batch })),
      );
    });
  journal.apply(account);
  if (report) applyRound(state, turn, transcript, report);
}

/** Runs the reads, and finds out what each other call needs. Reports apply in Claude's order, not as they come. */
async function review({ conversationId, state }: Journal, calls: Call[]): Promise<void> {
  const toolUseIds = calls.map(({ toolUseId }) => toolUseId);
  const first = await unlessFailed(
    local(calls.map(({ tool }) => tool).join(', '), 1).reviewCalls({ conversationId, toolUseIds }),
  );
  // A call that failed gets an ordinary activity, whose retries show in Temporal UI.
  const reviews = calls.map(async (call, index) => ({
    call,
    report:
      first?.[index] ??
      (await unlessFailed(bounded(call.tool).reviewCall({ conversationId, toolUseId: call.toolUseId }))),
  }));
  for (const { call, report } of await Promise.all(reviews)) {
    if (report) applyReport(state, call, report, Date.now());
    else call.stage = { is: 'lost' };
    if (call.tool === HAND_OVER && report?.kind === 'closed' && report.outcome === 'done')
      handOff(state, { cause: 'agent' });
  }
}

async function run(journal: Journal, call: Call): Promise<void> {
  const { conversationId, state } = journal;
  const { toolUseId, approval } = call;
  call.stage = { is: 'running' };
  const report = await unlessFailed(
    journal.ride('run', (batch) =>
      bounded(call.tool).runCall({ conversationId, toolUseId, approval, asked: call.write?.fingerprint, batch }),
    ),
  );
  if (report) applyReport(state, call, report, Date.now());
  else call.stage = { is: 'lost' };
}

async function recover({ conversationId, state }: Journal, call: Call): Promise<void> {
  const input = { conversationId, toolUseId: call.toolUseId, timeoutPassed: call.stage.is === 'unknown' };
  applyReport(state, call, await persistent(`What became of ${call.tool}`).recoverCall(input), Date.now());
}
