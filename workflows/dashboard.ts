import { setCurrentDetails, upsertSearchAttributes } from '@temporalio/workflow';
import type { Pending, Status } from '../store/status';
import { ATTRIBUTES } from './search-attributes';
import type { State } from './state';
import { statusOf } from './status';

/** What an operator sees of the conversation in Temporal UI. */
export class Dashboard {
  #indexed = '';

  update(state: State): void {
    const status = statusOf(state);
    setCurrentDetails(detailsOf(status));

    // Indexing `working` would add two history events, and two writes to the index, to every turn.
    const labels = state.settings?.labels;
    if (!labels || status.state === 'working') return;
    const tools = [...new Set(status.pending.map(({ tool }) => tool))];
    const indexed = JSON.stringify([status.state, tools]);
    if (indexed === this.#indexed) return;
    this.#indexed = indexed;
    upsertSearchAttributes([
      { key: ATTRIBUTES.agent, value: labels.agent },
      { key: ATTRIBUTES.principal, value: labels.principal },
      { key: ATTRIBUTES.state, value: status.state },
      { key: ATTRIBUTES.waitingTool, value: tools.length > 0 ? tools : null },
    ]);
  }
}

function detailsOf({ state, pending, budget, usage: { turn, conversation } }: Status): string {
  const use = (what: string, used: number, limit?: number) => `${what} ${used}${limit ? ` of ${limit}` : ''}`;
  return [
    `**${state}**`,
    `This turn: ${use('rounds', turn.rounds, budget?.roundsPerTurn)}, ${use('tokens', turn.tokens, budget?.tokensPerTurn)}. ` +
      `In all: ${use('tokens', conversation.tokens, budget?.tokensPerConversation)}, ${use('USD', conversation.usd, budget?.usdPerConversation)}.`,
    ...pending.flatMap(describe),
  ].join('\n\n');
}

function describe(item: Pending): string[] {
  const { toolUseId, tool } = item;
  if (item.kind !== 'approval') {
    return ['Outcome unknown. Check the backend, then send the `resolution` signal:', verbatim(tool), verbatim(JSON.stringify({ toolUseId, happened: true, by: 'operator' }))];
  }
  return [
    `Waiting for ${item.from} until ${item.expiresAt}:`,
    verbatim(`${tool}: ${item.summary}`),
    'To approve, send the `approval` signal:',
    verbatim(JSON.stringify({ toolUseId, decision: 'approve', by: 'operator' })),
  ];
}

/** One line inside a code block, which nothing on that line can close. */
function verbatim(text: string): string {
  return `\`\`\`\n${text.replace(/[\s\p{Cc}]+/gu, ' ').replaceAll('`', "'")}\n\`\`\``;
}
