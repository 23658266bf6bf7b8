import { randomUUID } from 'node:crypto';
import { call, reply, replyWithCall, type Scenarios } from '../scenario';
import { Runs } from '../runs';
import { withoutTable } from '../without-table';

/** More than the attempts that a tool's own code gets. */
const ALWAYS = 10;

/** Activities that fail, for a while or for good. */
export const failures: Scenarios = {
  'reads-that-fail': {
    async play(t) {
      t.backend.fail('status.run', 3);
      t.backend.fail('refund.check');
      await t.say('For a while', reply(call('status', 'a'), call('refund', 'b'), call('status', 'c')));
      await t.approve('b');
      t.backend.fail('status.run', 2 * ALWAYS);
      await t.say('For good', reply(call('status', 'd'), call('credit', 'e'), call('status', 'f')));
    },
  },
  'writes-that-fail': {
    async play(t) {
      t.backend.fail('credit.run', 2);
      await t.say('For a while', replyWithCall('credit', 'a'));
      t.backend.fail('credit.run', ALWAYS);
      await t.say('For good', reply(call('credit', 'b'), call('email', 'c')));
      await t.signal('resolution', { toolUseId: 'b', happened: true, by: 'sam' });
      t.backend.fail('email.check', ALWAYS);
      await t.say('Never starts', replyWithCall('email', 'd'));
    },
  },
  'edit-that-cannot-be-checked': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      t.backend.fail('refund.check', 5);
      await t.workflow.signal('approval', { toolUseId: 'a', decision: 'approve', by: 'sam', input: { order: 'a' } });
      await t.say('Any news?');
      await t.approve('a');
    },
  },
  'write-that-finishes-late': {
    tools: { email: { timeout: 1_000 } },
    async play(t) {
      const first = t.backend.hold('email.run');
      await t.say('Email me', replyWithCall('email', 'a'));
      first.release();
      await t.runs.until((events) => events.some(({ name }) => name === 'resolveCall'));
      await t.runs.untilQuiet();
    },
  },
  'notifications-that-fail-or-pile-up': {
    notifies: true,
    async play(t) {
      t.backend.fail('notify', 2);
      await t.say('Hello');
      await t.runs.untilQuiet();
      const holds = Array.from({ length: 10 }, () => t.backend.hold('notify'));
      await t.say('Refund all', reply(...Array.from({ length: 13 }, (_, index) => call('refund', `r${index}`))));
      await Promise.all(holds.map(({ reached }) => reached));
      await t.runs.snapshot('notifying');
      await t.say('Any news?');
      holds[3].release();
      await t.runs.until((events) => events.filter(({ name }) => name === 'notify').length > 12);
      t.backend.releaseAll();
    },
  },
  'store-fails-during-a-review': {
    async play(t) {
      const claude = t.holdClaude(reply(call('status', 'a'), call('refund', 'b')));
      await t.chat.send('Refund');
      await claude.reached;
      const stopped = t.stopWorker();
      claude.release();
      await stopped;
      await withoutTable(t, 'holdline_calls', async () => {
        await t.startWorker();
        await t.runs.until((events) => events.some(({ name }) => name === 'reviewCall'));
      });
      await t.runs.untilQuiet();
      await t.approve('b');
    },
  },
  'claude-answers-while-a-save-fails': {
    async play(t) {
      await t.say('Refund', replyWithCall('refund', 'a'));
      const claude = t.holdClaude(reply('Still waiting.'));
      await t.chat.send('Any news?');
      await claude.reached;
      await withoutTable(t, 'holdline_receipts', async () => {
        await t.workflow.signal('approval', { toolUseId: 'a', decision: 'approve', by: 'sam' });
        await t.runs.untilRead();
        claude.release();
        await t.runs.until((events) => events.filter(({ result }) => result?.report).length === 2);
        await t.workflow.signal('message', { id: 'next', text: 'Hello?' });
        await t.runs.untilRead();
      });
    },
  },
  'conversation-that-the-store-lacks': {
    async play(t) {
      const conversationId = randomUUID();
      const workflowId = `holdline-${conversationId}`;
      const options = { workflowId, taskQueue: t.taskQueue, args: [{ conversationId }] };
      await t.terminate();
      await t.server.temporal.workflow.start('conversation', options);
      t.runs = new Runs(t.server.temporal, workflowId, AbortSignal.timeout(60_000));
    },
  },
  'read-that-outlasts-a-workflow-task': {
    async play(t) {
      const read = t.backend.hold('status.run');
      t.script(reply(call('status', 'a'), call('credit', 'b')));
      await t.chat.send('Where is it?');
      await read.reached;
      await t.chat.send('Hello?');
      await t.runs.until((events) => events.some(({ input }) => input?.text === 'Hello?'));
      read.release();
    },
  },
  'read-that-is-interrupted': {
    async play(t) {
      const read = t.backend.hold('status.run');
      t.script(reply(call('status', 'a'), call('credit', 'b')));
      await t.chat.send('Where is it?');
      await read.reached;
      await t.chat.interrupt();
      await t.runs.until((events) => events.some(({ input }) => input?.batch?.entries.some(isInterruptReceipt)));
      read.release();
      await t.say('Again');
    },
  },
};

const isInterruptReceipt = ({ receipt }) => receipt?.signal === 'interrupt';
