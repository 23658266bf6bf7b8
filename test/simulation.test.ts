import fc from 'fast-check';
import { simulate } from './simulation/simulate';

const { SEED = 1042, RUNS = 2_500 } = process.env;
const numbers = fc.array(fc.noBias(fc.nat(9_999)), { maxLength: 400, size: 'max' });

const eventsOf = ({ saved }, type) => saved.flatMap(({ event }) => (event?.type === type ? [event] : []));
const idsOf = (items) => items.map(({ toolUseId }) => toolUseId);
const approvalsIn = (run) =>
  eventsOf(run, 'decision').filter(({ decision, verdict }) => decision === 'approve' && verdict === 'accepted');

/** Each gives what breaks it. */
const ALWAYS = {
  'a gated write runs only as an allowed person approved it': ({ run, outside }) =>
    outside.effects.filter(
      ({ tool, toolUseId, approval }) =>
        tool === 'refund' &&
        !approvalsIn(run).some(
          (one) => one.toolUseId === toolUseId && one.by === 'sam' && !one.roles && !one.input === !approval.input,
        ),
    ),
  'nobody is told what the backend contradicts': ({ outside }) =>
    outside.told.filter(
      ({ toolUseId, outcome, hadEffect }) =>
        ['refund', 'email'].includes(outside.ledger.get(toolUseId).tool) &&
        outcome !== 'unknown' &&
        (outcome === 'done') !== hadEffect,
    ),
  'nothing stays open but the unknown outcomes of a closed conversation': ({ run: { state } }) =>
    [state.turn ?? [], state.calls.filter(({ stage }) => !state.closed || stage.is !== 'unknown')].flat(),
};

const WITHOUT_DISASTERS = {
  'the workflow is right without the ledger': ({ outside }) =>
    outside.told.filter(({ believed, outcome }) => believed !== outcome),
  'an accepted approval ends in the write': ({ run, outside }) =>
    approvalsIn(run).filter(({ toolUseId }) => !outside.ledger.get(toolUseId).hasStarted),
  'an accepted message is read by Claude, or its sender is told': ({ run, outside }) =>
    run.saved.filter(
      ({ receipt }, index) =>
        receipt?.signal === 'message' &&
        receipt.verdict === 'accepted' &&
        !outside.readByClaude.has(`message:${receipt.id}`) &&
        !run.saved.slice(index).some(({ event }) => event?.type === 'closed' || event?.kind === 'refusal'),
    ),
  'each signal gets one verdict': ({ run }) =>
    run.sent.filter(({ payload }) => run.saved.filter(({ receipt }) => receipt?.id === payload.id).length !== 1),
  'each call ends once': ({ run, outside }) => {
    const ended = idsOf([...eventsOf(run, 'tool_finished'), ...run.state.calls]);
    return [...outside.ledger].filter(
      ([id, { tool }]) => tool !== 'wait' && ended.filter((one) => one === id).length !== 1,
    );
  },
  'the writes of a reply run in its order': ({ outside: { effects, ledger } }) => {
    const place = ({ toolUseId }) => [...ledger.keys()].indexOf(toolUseId);
    return effects.filter((one, index) =>
      effects.slice(0, index).some((earlier) => earlier.round === one.round && place(earlier) > place(one)),
    );
  },
};

/** Gives every outcome, verdict, ending and correction that occurred, to show that the runs reach them. */
function check(guarantees, options) {
  const seen = new Set();
  fc.assert(
    fc.property(numbers, (choices) => {
      const played = simulate(choices, options);
      for (const [guarantee, breachesOf] of Object.entries(guarantees)) {
        const breaches = breachesOf(played);
        if (breaches.length > 0) throw new Error(`Broken: ${guarantee}. ${JSON.stringify(breaches)}`);
      }
      for (const { event, receipt } of played.run.saved)
        seen.add(event?.outcome).add(event?.reason).add(receipt?.verdict);
      for (const { believed, outcome } of played.outside.told) seen.add(`${believed} as ${outcome}`);
    }),
    { seed: Number(SEED), numRuns: Number(RUNS), includeErrorInReport: true },
  );
  return [...seen];
}

test('the rules keep their guarantees in any order of signals, results, deadlines, cancel and continue-as-new', () => {
  expect(check({ ...ALWAYS, ...WITHOUT_DISASTERS }, { disasters: false })).toEqual(
    expect.arrayContaining([
      ...['done', 'failed', 'repeated', 'rejected', 'expired', 'withdrawn', 'interrupted'],
      ...['completed', 'waiting', 'budget', 'error', 'refusal', 'handoff'],
      ...['accepted', 'already_decided', 'unknown_call', 'not_allowed', 'invalid_input', 'too_early', 'closed'],
    ]),
  );
}, 600_000);

test('with terminations and resets too, the ledger keeps everyone told the truth', () => {
  expect(check(ALWAYS, { disasters: true })).toEqual(
    expect.arrayContaining(['expired as done', 'rejected as done', 'interrupted as done', 'expired as unknown']),
  );
}, 600_000);
