import { NO_USAGE } from '../../contract/budgets';
import { applyDeadlines } from '../../workflows/rules/deadlines';
import { isSilenced } from '../../workflows/rules/handoff';
import { finishCheck, judge } from '../../workflows/rules/judge';
import { nextStep } from '../../workflows/rules/next-step';
import { applyReport } from '../../workflows/rules/reports';
import { restore } from '../../workflows/rules/restore';
import { applyRound, beginRound } from '../../workflows/rules/round';
import { readSignal, takeSignal } from '../../workflows/rules/signal-queue';
import { initialState, snapshotOf, upgradeState } from '../../workflows/rules/state';
import { close, windDown } from '../../workflows/rules/turn';

const SETTINGS = { budget: { roundsPerTurn: 4 }, idleTimeout: 1, historyLimit: 1 };

/** The workflow's loop around the real rules, with each thing that Temporal would do later left for the caller to do. */
export class SimulatedRun {
  state = { ...initialState('ada', NO_USAGE), settings: SETTINGS };
  queue = { signals: [], seen: [] };
  now = 0;
  isCancelled = false;
  /** The store's copy of the journal, with the time of each entry. Each request to Claude is noted in its place. */
  saved = [];
  sent = [];
  /** What was open when a run was terminated. */
  terminatedAt = new Set();
  #snapshot = snapshotOf(this.state);
  #step;

  constructor(private readonly outside) {}

  get isBusy() {
    return this.#step !== undefined || this.state.checks.length > 0;
  }

  signal(name, payload) {
    this.sent.push({ name, payload });
    this.queue.signals.push(readSignal(name, payload, () => 'malformed'));
  }

  /** One pass of the loop. */
  wake() {
    const { state, now } = this;
    for (let signal; (signal = takeSignal(this.queue));) judge(state, signal, now);
    applyDeadlines(state, now);
    if (this.isCancelled) close(state);
    if (state.closed) state.finishesHeldWrites = true;
    windDown(state);
    if (state.turn?.stopping && this.#step?.canBeCutShort) this.#step = undefined;
    for (let step; !this.#step && (step = nextStep(state, now));) this.#step = this.#start(step);
    this.#save();
  }

  finishStep() {
    this.#step?.finish();
    this.#step = undefined;
  }

  finishCheck(check) {
    finishCheck(this.state, this.outside.check(check), this.now);
  }

  /** What continue-as-new carries, and what a reset goes back to. */
  carried() {
    this.#save();
    return JSON.stringify({ state: this.state, queue: this.queue });
  }

  resume(carried) {
    const { state, queue } = JSON.parse(carried);
    this.#begin(upgradeState(state), queue);
  }

  terminate() {
    for (const { stage } of this.state.calls) this.terminatedAt.add(stage.is);
    if (this.state.followUps.length > 0) this.terminatedAt.add('follow-up');
    if (this.state.handoff) this.terminatedAt.add('handoff');
    const judged = this.saved.flatMap(({ receipt }) => receipt ?? []);
    const stranded = this.sent
      .filter(({ payload }) => !judged.some(({ id }) => id === payload.id))
      .map(({ name, payload }) => ({
        signal: name,
        id: payload.id,
        payload: name === 'message' && !payload.files ? null : JSON.stringify(payload),
      }));
    this.#begin(upgradeState(structuredClone(this.#snapshot)), { signals: [], seen: [] });
    restore(this.state, this.queue, { usage: NO_USAGE, judged, stranded });
  }

  #begin(state, queue) {
    Object.assign(this, { state, queue });
    this.#step = undefined;
  }

  #start(step) {
    const { state, outside } = this;
    const apply = (call, report) => applyReport(state, call, report, this.now);
    switch (step.do) {
      case 'ask': {
        const unread = beginRound(state, step.turn, this.now);
        if (unread && isSilenced(state)) throw new Error('Claude was asked while it had to be silent.');
        if (!unread) return undefined;
        const round = state.rounds.conversation;
        const noted = { turn: state.turns, request: structuredClone(unread), answer: undefined };
        this.#save();
        this.saved.push(noted);
        const finish = () => {
          noted.answer = outside.claude.ask(unread, round);
          applyRound(state, step.turn, unread, noted.answer, this.now);
        };
        return { canBeCutShort: true, finish };
      }
      case 'review':
        return {
          canBeCutShort: true,
          finish: () => step.calls.forEach((call) => apply(call, outside.review(call, this.now))),
        };
      case 'run': {
        step.call.stage = { is: 'running' };
        const answer = outside.run(step.call);
        return { finish: () => apply(step.call, answer()) };
      }
      case 'recover': {
        const timeoutPassed = step.call.stage.is !== 'lost';
        return { finish: () => apply(step.call, outside.recover(step.call, timeoutPassed)) };
      }
    }
  }

  #save() {
    for (const entry of this.state.journal.splice(0)) {
      const { type, toolUseId, outcome } = entry.event ?? {};
      if (type === 'tool_finished' && outcome !== 'repeated') this.outside.tell(toolUseId, outcome);
      this.saved.push({ ...entry, at: this.now });
    }
    this.#snapshot = snapshotOf(this.state);
  }
}
