import { outcomeByLedger } from '../../workflows/rules/ledger';
import { weighted } from './dice';

const GATE = { from: 'staff', summary: 'Refund', remindAfter: 1_000, expiresAfter: 5_000 };
const TOOL_TIMEOUT = 500;
const TOOLS = weighted([2, 'status'], [5, 'refund'], [2, 'email'], [1, 'hand_over']);
const REPLIES = weighted([6, 'text'], [8, 'calls'], [1, 'wait'], [1, 'cut'], [1, 'refused'], [1, 'failed']);

/** What the activities do, in memory: Claude, the ledger and the backend. `refund` needs approval, and `email` does not. */
export class Outside {
  /** By call id. */
  ledger = new Map();
  /** The calls that changed the backend, in order. */
  effects = [];
  readByClaude = new Set();
  /** What Claude and the customer were told of calls, with what the workflow believed and whether they had had effect. */
  told = [];
  /** For each reply, the calls that are still to be answered after it. */
  #unanswered = new Map([[null, []]]);

  constructor(private readonly dice) {}

  tell(toolUseId, believed) {
    const record = this.ledger.get(toolUseId);
    this.told.push({ toolUseId, believed, outcome: outcomeByLedger(believed, record), hadEffect: record.hadEffect });
  }

  askClaude({ head, results, running, messages }, round) {
    const open = this.#unanswered.get(head);
    const answered = results.map(({ toolUseId }) => toolUseId);
    const rest = open.filter(({ id }) => !answered.includes(id));
    const unpaired = rest.filter(({ id, isRunning }) => !isRunning && !running.includes(id));
    if (unpaired.length > 0 || rest.length + answered.length !== open.length)
      throw new Error('Claude would answer 400.');

    const kind = this.dice.pick(REPLIES);
    if (kind === 'cut') return { kind, cut: 'max_tokens' };
    if (kind === 'refused') return { kind };
    if (kind === 'failed') return { kind, cause: { message: 'Down' }, badContent: this.dice.pick([false, true]) };

    for (const key of messages) this.readByClaude.add(key);
    for (const { toolUseId, outcome, twin, wait } of results) if (!twin && !wait) this.tell(toolUseId, outcome);
    const calls = Array.from({ length: kind === 'calls' ? this.dice.pick([1, 2, 3]) : 0 }, () => this.#newCall(round));
    const waits = kind === 'wait' ? [this.#newCall(round, 'wait').toolUseId] : [];
    const newHead = `reply-${this.#unanswered.size}`;
    const fresh = [...calls.map(({ toolUseId }) => toolUseId), ...waits].map((id) => ({ id }));
    this.#unanswered.set(newHead, [...rest.map(({ id }) => ({ id, isRunning: true })), ...fresh]);
    return { kind: 'reply', head: newHead, calls, waits, hasText: kind === 'text', paused: false };
  }

  review({ toolUseId }) {
    const record = this.ledger.get(toolUseId);
    if (record.hasStarted || record.outcome) return this.recover({ toolUseId });
    const write = { fingerprint: record.fingerprint };
    if (record.tool === 'refund') return { kind: 'needs_approval', gate: GATE, write };
    if (record.tool === 'email') return { kind: 'ready', write };
    record.outcome = 'done';
    return { kind: 'closed', outcome: 'done', directive: record.tool === 'hand_over' ? { do: 'hand_over' } : null };
  }

  /** Gives nothing if the answer is lost, whether or not the backend did the write. */
  run({ toolUseId, approval }) {
    const record = this.ledger.get(toolUseId);
    if (record.hasStarted || record.outcome) return this.recover({ toolUseId });
    const fate = this.dice.pick(weighted([5, 'done'], [1, 'failed'], [2, 'answer lost'], [1, 'request lost']));
    record.hasStarted = true;
    record.hadEffect = fate === 'done' || fate === 'answer lost';
    if (record.hadEffect) this.effects.push({ toolUseId, approval, ...record });
    if (fate.endsWith('lost')) return undefined;
    record.outcome = fate;
    return { kind: 'closed', outcome: fate };
  }

  recover({ toolUseId }) {
    const record = this.ledger.get(toolUseId);
    if (!record.hasStarted) record.outcome ??= 'failed';
    const write = record.hasStarted ? { fingerprint: record.fingerprint } : undefined;
    return record.outcome
      ? { kind: 'closed', outcome: record.outcome, write }
      : { kind: 'unknown', settledIn: TOOL_TIMEOUT, write };
  }

  check(check) {
    if (check.of === 'edit') return { check, edit: this.dice.pick([{}, {}, { problem: 'Too much.' }]) };
    const { toolUseId, happened } = check.signal.payload;
    const record = this.ledger.get(toolUseId);
    if (!check.open) return { check, resolution: { verdict: 'unknown_call' } };
    if (!record.outcome && !happened && !check.open.timeoutPassed)
      return { check, resolution: { verdict: 'too_early' } };
    record.outcome ??= happened ? 'done' : 'failed';
    return { check, resolution: { verdict: 'accepted', outcome: record.outcome } };
  }

  #newCall(round, tool = this.dice.pick(TOOLS)) {
    const toolUseId = `call-${this.ledger.size}`;
    const fingerprint = `${tool}:${this.dice.pick([1, 2, 3, 4])}`;
    this.ledger.set(toolUseId, { tool, round, fingerprint, hasStarted: false, hadEffect: false, outcome: null });
    return { toolUseId, tool, isAsync: this.dice.pick([true, true, false]) };
  }
}
