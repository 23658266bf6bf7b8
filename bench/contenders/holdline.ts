import { join } from 'node:path';
import { connect } from '../../dist/client';
import { startWorker } from '../../dist/worker';
import { benchAgent } from '../agent';
import { sqliteBytes } from '../sizes';
import { QUESTION } from '../turn';

export async function setUp({ address, folder }) {
  const path = join(folder, 'holdline.db');
  const settings = { temporal: { address }, databaseUrl: `sqlite:${path}` };
  await startWorker({ ...settings, agents: benchAgent() });
  const client = await connect(settings);
  const offsets = new Map();

  return {
    start: (id) => client.start({ agent: 'bench', principal: { id }, id }).then(({ workflowId }) => workflowId),
    bytes: () => sqliteBytes(path),
    async turn(id, onText) {
      const chat = client.conversation(id);
      const sending = chat.send(QUESTION);
      let answer;
      for await (const event of chat.events({ after: offsets.get(id) })) {
        offsets.set(id, event.offset);
        if (event.type === 'text_delta' || event.type === 'reply') onText();
        if (event.type === 'reply') answer = event.text;
        if (event.type === 'turn_ended') break;
      }
      await sending;
      return answer;
    },
  };
}
