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
    return [
      'Outcome unknown. Check the backend, then send the `resolution` signal:',
      verbatim(tool),
      payload({ toolUseId, happened: true, by: 'operator' }),
    ];
  }
  return [
    `Waiting for ${item.from} until ${item.expiresAt}:`,
    verbatim(wrapped(`${tool}: ${item.summary}`)),
    'To approve, send the `approval` signal:',
    payload({ toolUseId, decision: 'approve', by: 'operator' }),
  ];
}

/** A code block, which no text without backticks can close. The UI does not wrap its lines. */
function verbatim(text: string): string {
  return `\`\`\`\n${text.replaceAll('`', "'")}\n\`\`\``;
}

const wrapped = (text: string) =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/(.{1,48})( |$)/gu, '$1\n')
    .trim();
const payload = (value: object) => verbatim(JSON.stringify(value, null, 1));
