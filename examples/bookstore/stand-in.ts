import type Anthropic from '@anthropic-ai/sdk';
import { reply, startFakeClaude, toolUse, type Responder } from 'holdline/testing';
import type { Book, Order } from './shop';

const LABEL = '[scripted stand-in]';
const HELP =
  'I am a script, not Claude: set ANTHROPIC_API_KEY for the real thing, which can also look up authors. Try "Where is order 1042, and do you have a dragon book under 350 TRY?", "Refund order 1042" or, as Alan, "Cancel order 1043".';
const NO_NEWS = 'Your request is **still waiting** for a decision. I will write here as soon as there is one.';
const FILLER =
  /\b(a|an|the|any|some|me|i|you|do|have|find|want|need|show|recommend|good|is|are|there|for|looking|search|please|can|also|books?|about|by|on|(under|below) \d+|try|tl)\b/gi;

/** Lets Bookstore run without a key: the real SDK, talking to a script on loopback. */
export async function standInClient(): Promise<Anthropic> {
  return (await startFakeClaude({ respond: standIn, record: false })).client;
}

const standIn: Responder = ({ messages }) => {
  const blocksOf = ({ content = [] }: (typeof messages)[number]) => (typeof content === 'string' ? [] : content);
  const all = messages.flatMap(blocksOf);
  const latest = messages.slice(-1).flatMap(blocksOf);
  const toolOf = (id: string) => all.filter((block) => block.type === 'tool_use').find((call) => call.id === id)?.name;

  const said = latest.flatMap((block) =>
    block.type === 'text' && !block.text.startsWith('<staff>') ? [block.text] : [],
  );
  // With staff in the conversation, only what the customer wrote last is still open.
  const hadStaff = latest.some((block) => block.type === 'text' && block.text.startsWith('<staff>'));
  const calls = callsFor((hadStaff ? said.slice(-1) : said).join('. '));
  const answers = latest.flatMap((block) =>
    block.type === 'tool_result' && block.status !== 'running' ? [describe(toolOf(block.tool_use_id), block)] : [],
  );
  const newest = new Map(
    all.filter((block) => block.type === 'tool_result').map((block) => [block.tool_use_id, block.status]),
  );
  if (calls.length === 0 && said.length > 0 && [...newest.values()].includes('running')) answers.push(NO_NEWS);
  if (calls.length === 0 && answers.length === 0) answers.push(HELP);
  return reply(...(answers.length > 0 ? [`${LABEL} ${answers.join(' ')}`] : []), ...calls);
};

function callsFor(said: string) {
  const numberIn = (text: string, pattern: RegExp) => Number(pattern.exec(text)?.[1]) || undefined;
  const anyOrder = /\b\d{4}\b(?! ?(try|tl))/i;
  const calls = said.split(/[?!,;]|\.\s| and /i).flatMap((clause) => {
    const isbn = /\b\d{13}\b/.exec(clause)?.[0];
    const order_id = (anyOrder.exec(clause) ?? anyOrder.exec(said))?.[0];
    if (/\b(human|person)\b/i.test(clause))
      return [toolUse('hand_over_to_staff', { reason: 'The customer asked for a person.' })];
    if (isbn) return [toolUse('get_book_details', { isbn })];
    if (order_id && /refund|money back|iade/i.test(clause)) {
      return [toolUse('refund_order', { order_id, amount: numberIn(clause, /([\d.]+) ?(try|tl)\b/i) })];
    }
    if (order_id && /cancel|iptal/i.test(clause)) return [toolUse('cancel_order', { order_id })];
    if (/\bbooks?\b/i.test(clause)) {
      const query = /dragon/i.exec(clause)?.[0] ?? (clause.replace(FILLER, '').trim().slice(0, 100) || 'novel');
      return [toolUse('search_books', { query, max_price: numberIn(said, /(?:under|below) (\d+)/i) })];
    }
    return anyOrder.test(clause) ? [toolUse('get_order_status', { order_id })] : [];
  });
  return [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()].slice(0, 10);
}

function describe(tool: string | undefined, result: Anthropic.Beta.BetaToolResultBlockParam): string {
  const [text = ''] = typeof result.content === 'string' ? result.content.split('\n\n') : [];
  // What follows the first sentence of an error is meant for the model.
  if (!/^[[{]/.test(text)) return text.split(/(?<=\.)\s/)[0] ?? '';

  const data: unknown = JSON.parse(text);
  const offer = ({ title, author, price_try }: Book) => `${title} by ${author} (${price_try} TRY)`;
  const { id, order_id, title, status, refunded_try } = data as Order & { order_id: string };
  switch (tool) {
    case 'search_books':
      return text === '[]' ? 'I found no such book.' : `We have ${(data as Book[]).map(offer).join(' and ')}.`;
    case 'get_book_details':
      return `${offer(data as Book)}: ${(data as Book).about}`;
    case 'get_order_status':
      return `Order ${id} (${title}) is ${status}.`;
    case 'cancel_order':
      return `Order ${order_id} is cancelled.`;
    default:
      return `${refunded_try} TRY of order ${order_id} has been refunded.`;
  }
}
