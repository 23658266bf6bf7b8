import fc from 'fast-check';
import { reply, toolUse } from 'holdline/testing';
import { adapt } from '../../../activities/claude/request/adapt/adapt';
import { followModel } from '../../../activities/claude/request/adapt/change-root';
import { buildRequest } from '../../../activities/claude/request/build-request';
import { messagesOf } from '../../../activities/claude/transcript/context';
import { freeze } from '../../../activities/claude/transcript/freeze';
import { lacksOf } from '../../../agent/capabilities';
import { checkRequest } from '../../../testing/fake-claude/check-request';
import { completeMessage } from '../../../testing/fake-claude/complete-message';
import { parseRequest } from '../../../testing/fake-claude/request';
import { agentWith, refundTool } from '../../support/harness';

const TARGETS = [
  { endpoint: 'anthropic', model: 'claude-sonnet-5-6' },
  { endpoint: 'anthropic', model: 'claude-opus-4-7' },
  { endpoint: 'anthropic', model: 'claude-haiku-4-5' },
  { endpoint: 'bedrock', model: 'anthropic.claude-opus-5-6' },
  { endpoint: 'bedrock', model: 'eu.anthropic.claude-haiku-4-5-20251001-v1:0' },
  { endpoint: 'vertex', model: 'claude-sonnet-5-6' },
];
const SERVER_TOOLS = ['web_fetch_20250910', 'web_search_20250305', 'code_execution_20260521'].map((type) => ({
  type,
  name: type.slice(0, -9),
}));
const photo = { type: 'image', source: { type: 'url', url: 'https://shop.example/box.png' } };

const round = fc.record({
  movesTo: fc.option(fc.constantFrom(...TARGETS), { freq: 2 }),
  endsOpenCalls: fc.nat(2),
  customerWrites: fc.boolean(),
  claude: fc.subarray(['summarises', 'fetches', 'searches', 'runsCode', 'writes', 'calls', 'waits'], { minLength: 1 }),
});

function responseTo(request, does, hasOpenCall) {
  const offers = (tool) => request.tools.some(({ name }) => name === tool);
  const uses = (name, id = `srvtoolu_${name}_${request.messages.length}`) =>
    offers(name) && [
      { type: 'server_tool_use', id, name },
      { type: `${name}_tool_result`, tool_use_id: id, content: {} },
    ];
  const blocks = {
    summarises: request.context_management && !hasOpenCall && { type: 'compaction', content: 'So far.' },
    fetches: uses('web_fetch'),
    searches: uses('web_search'),
    runsCode: uses('code_execution'),
    writes: 'Text.',
    calls: toolUse('refund'),
    waits: offers('wait') && toolUse('wait'),
  };
  const parts = does.flatMap((one) => blocks[one] || []);
  return completeMessage(reply(...(parts.length > 0 ? parts : ['Text.'])), request, true).content;
}

const NOTHING_ELSE = { unreadCount: 0, notes: [], standing: [] };

test('wherever a conversation moves, each request is accepted, tells each result, and extends the one before', () => {
  const base = agentWith({ tools: [refundTool(), ...SERVER_TOOLS] });
  const unmarked = (messages) =>
    JSON.stringify(messages, (key, value) => (key === 'cache_control' ? undefined : value));

  fc.assert(
    fc.property(fc.array(round, { minLength: 6, maxLength: 12 }), (rounds) => {
      const root = freeze({ ...base, lacks: [] });
      let context = { root, history: [], head: { id: 'root', depth: 0 }, unsaved: [], ...NOTHING_ELSE };
      let [target, asked, before] = [TARGETS[0], [], undefined];
      const open = [];

      for (const { movesTo, endsOpenCalls, customerWrites, claude } of rounds) {
        target = movesTo ?? target;
        const result = ({ id }, more) => ({ type: 'tool_result', tool_use_id: id, content: `Of ${id}.`, ...more });
        const fresh = asked.filter(({ name }) => name === 'refund');
        open.push(...fresh);
        const ended = open.splice(0, endsOpenCalls);
        const results = [
          ...asked.filter((call) => !fresh.includes(call)).map((call) => result(call)),
          ...ended.map((call) => result(call, { content: [{ type: 'text', text: `Paid ${call.id}.` }, photo] })),
          ...fresh.filter((call) => open.includes(call)).map((call) => result(call, { status: 'running' })),
        ];
        const texts = customerWrites || results.length === 0 ? ['Hello'] : [];
        const agent = { ...base, ...target, lacks: lacksOf(target) };
        const oldRoot = context.root;
        context = followModel({ ...context, results, texts, hasOpenCall: open.length > 0 }, agent.lacks, 'round');

        const { betas = [], ...body } = buildRequest(agent, context);
        const request = parseRequest(JSON.stringify(body));
        checkRequest(request, { ...target, betas }, { unavailable: [] });
        const sent = unmarked(request.messages);
        for (const { id } of ended) expect(JSON.stringify(request.messages.at(-1))).toContain(`Paid ${id}.`);
        if (before && context.root === oldRoot) expect(sent.startsWith(before.slice(0, -1))).toBe(true);

        const content = responseTo(request, claude, open.length > 0);
        const summarises = content.some(({ type }) => type === 'compaction');
        context.history = [...(summarises ? [] : messagesOf(context)), { role: 'assistant', content }];
        [asked, before] = [content.filter(({ type }) => type === 'tool_use'), summarises ? undefined : sent];
      }
    }),
    { seed: 1042, numRuns: 150 },
  );
});

test('a citation that the first release stored goes back without its file_id', () => {
  const citation = { type: 'page_location', document_index: 0 };
  const stored = [
    { role: 'assistant', content: [{ type: 'text', text: 'So.', citations: [{ ...citation, file_id: null }] }] },
  ];

  const { messages } = adapt({ tools: [] }, stored);

  expect(JSON.stringify(messages[0].content[0].citations)).toBe(JSON.stringify([citation]));
});
