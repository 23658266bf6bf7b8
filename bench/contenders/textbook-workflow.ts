// The transcript lives in the workflow, and is passed to each activity.
import { condition, defineUpdate, proxyActivities, setHandler } from '@temporalio/workflow';

const { askClaude, runTool } = proxyActivities({ startToCloseTimeout: '10 minutes' });

export async function chat() {
  const messages = [];
  setHandler(defineUpdate('say'), async (content) => {
    for (;;) {
      messages.push({ role: 'user', content });
      const reply = await askClaude(messages);
      messages.push({ role: 'assistant', content: reply.content });
      if (reply.stop_reason !== 'tool_use') return reply.content[0].text;
      const calls = reply.content.filter(({ type }) => type === 'tool_use');
      content = await Promise.all(
        calls.map(async ({ id, name }) => ({ type: 'tool_result', tool_use_id: id, content: await runTool(name) })),
      );
    }
  });
  await condition(() => false);
}
