const text = (length: number) => 'x'.repeat(length);
const [id, toolUseId, by, remark, message] = [text(128), text(128), text(256), text(1_000), text(20_000)];

/**
 * For each signal, the least that it takes and then each other field, with every text at its longest.
 * A signal's schema is not public, so a running workflow is asked. Add to these, and never change one.
 */
export const SIGNAL_SAMPLES: Record<string, { least: object; others: Record<string, object> }> = {
  message: {
    least: { id, text: message },
    others: { files: { text: '', files: [{ id: text(22), name: remark, mediaType: 'image/png', size: 1 }] } },
  },
  approval: {
    least: { toolUseId, decision: 'approve', by },
    others: {
      'decision reject': { decision: 'reject' },
      reason: { reason: remark },
      note: { note: remark },
      input: { input: { order: { notes: [text(7_900)] } } },
      roles: { roles: ['staff', text(128)] },
      version: { version: 2 },
      id: { id },
    },
  },
  resolution: {
    least: { toolUseId, happened: true, by },
    others: { 'happened false': { happened: false }, note: { note: remark }, id: { id } },
  },
  withdrawal: { least: { toolUseId }, others: { id: { id } } },
  takeover: { least: { by }, others: { id: { id } } },
  staff_message: { least: { by, text: message }, others: { id: { id } } },
  handback: { least: { by }, others: { note: { note: remark }, id: { id } } },
  budget: {
    least: { by, budget: {} },
    others: {
      'budget.roundsPerTurn': { budget: { roundsPerTurn: 20 } },
      'budget.tokensPerTurn': { budget: { tokensPerTurn: 1_000_000 } },
      'budget.tokensPerConversation': { budget: { tokensPerConversation: 1_000_000 } },
      'budget.usdPerConversation': { budget: { usdPerConversation: 2.5 } },
      id: { id },
    },
  },
  inform: {
    least: { text: text(4_000) },
    others: { wake: { wake: false }, at: { at: '2020-01-31T09:00:00+03:00' }, id: { id } },
  },
  follow_up_cancellation: { least: { followUpId: id }, others: { id: { id } } },
  principal_update: { least: { attributes: { notes: [text(15_000)] } }, others: { id: { id } } },
  completion: {
    least: { toolUseId, result: text(99_000) },
    others: { error: { result: undefined, error: message }, unknown: { result: undefined, unknown: true }, id: { id } },
  },
  close: {
    least: { outcome: 'resolved', by },
    others: {
      'outcome unresolved': { outcome: 'unresolved' },
      'outcome abandoned': { outcome: 'abandoned' },
      note: { note: remark },
      id: { id },
    },
  },
  rating: { least: { score: 1 }, others: { 'score 5': { score: 5 }, comment: { comment: remark }, id: { id } } },
  interrupt: { least: {}, others: { id: { id } } },
  upgrade: { least: {}, others: { id: { id } } },
};
