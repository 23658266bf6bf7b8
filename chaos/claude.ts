import { apiError, reply, startFakeClaude, toolUse } from 'holdline/testing';

export const NOT_CARRIED_OUT = 'Sorry, that was not carried out.';

/** Calls the tool that the customer wants, and passes bad news on. A roll below 4 makes the request fail. */
export function startClaude(rolls: number[]) {
  return startFakeClaude({
    respond({ messages }) {
      const answer = answerTo(messages.at(-1).content);
      const faults = [
        apiError(529),
        apiError(500),
        { ...answer, fault: 'dropped' },
        { ...answer, fault: 'overloaded' },
      ];
      return faults[rolls.pop()] ?? answer;
    },
  });
}

function answerTo(blocks) {
  const tool = blocks.map(({ text = '' }) => /wants a (\w+)/.exec(text)?.[1]).find(Boolean);
  if (tool) return reply(toolUse(tool));
  return reply(blocks.some(({ is_error }) => is_error) ? NOT_CARRIED_OUT : 'Noted, and thank you for waiting.');
}

/** Every final result of a payment that Claude was sent in a customer's conversation. */
export function resultsSent(claude, customer: string): { is_error?: boolean }[] {
  return claude.requests
    .map(({ body }) => body.messages.flatMap(({ content }) => content))
    .filter(([first]) => first.text?.startsWith(`${customer} wants`))
    .flatMap((blocks) => {
      const payments = blocks.filter(({ name }) => name === 'refund' || name === 'voucher').map(({ id }) => id);
      return blocks.filter(({ tool_use_id, status }) => payments.includes(tool_use_id) && status !== 'running');
    });
}
