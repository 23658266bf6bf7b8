import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UnknownConversationError } from 'holdline/client';
import { Progress } from '../../../activities/claude/stream/progress';
import { readWords } from '../../../store/cases/word-table';
import { createConversation, readConversation } from '../../../store/conversations/conversations';
import { replaceWithTombstone } from '../../../store/conversations/erasures';
import { addDelivery } from '../../../store/deliveries/deliveries';
import { listUndelivered } from '../../../store/deliveries/undelivered';
import { appendEvent, discardStreamingReply, readEvents } from '../../../store/events/event-log';
import { readEventsOfTypes } from '../../../store/events/events-of-types';
import { foldDeltas } from '../../../store/events/fold-deltas';
import { Store } from '../../../store/store';
import { newDatabase } from '../../support/databases';
import { eventually, latch } from '../../support/harness';
import { LONG_ANSWER } from '../../support/long-answer';

const folder = mkdtempSync(join(tmpdir(), 'holdline-streams-'));
const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
afterAll(() => rmSync(folder, { recursive: true }));

const AWKWARD = '\0 "\\ \ud83d 🐉';
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const say = (store, id, text) => store.write(id, (locked) => appendEvent(locked, { type: 'message', id: text, text }));
const stream = (store, conversationId, text, mayWrite = () => true) =>
  store.appendDelta({ conversationId, event: { type: 'text_delta', replyId: 'r', text }, mayWrite, onWritten() {} });

async function take(events, count = Infinity) {
  const taken = [];
  for await (const event of events) if (taken.push(event) === count) break;
  return taken;
}

describe.each(process.env.TEST_POSTGRES ? ['sqlite', 'postgres'] : ['sqlite'])('on %s', (kind) => {
  /** Two connections to one store, as two processes have. */
  async function openTwice(ids) {
    const url = await newDatabase(folder, kind);
    // Connections that name a file alike would tell each other of their commits.
    const stores = [await Store.open(url), await Store.open(url.replace('sqlite:/', 'sqlite://'))];
    opened.push(...stores);
    for (const id of ids) await createConversation(stores[0].db, id, 'support', { id: 'ada' });
    return stores;
  }

  test("conversations share a commit, and one that is fenced out or gone takes nothing from the others'", async () => {
    const ids = upTo(50).map(String);
    const [store] = await openTwice([...ids, 'fenced']);
    const transactions = vi.spyOn(store.db, 'transaction');

    const appended = await Promise.all([
      stream(store, 'fenced', 'No', () => false),
      stream(store, 'gone', 'No'),
      ...ids.map((id) => stream(store, id, id + AWKWARD)),
    ]);

    expect([appended, transactions.mock.calls.length]).toEqual([[false, false, ...ids.map(() => true)], 1]);
    expect(await take(store.readEvents('7', 0))).toMatchObject([{ offset: 1, text: `7${AWKWARD}` }]);
    expect(await readConversation(store.scope('7'))).toMatchObject({ last_offset: 1, streaming_reply: 'r' });
    expect(await take(store.readEvents('fenced', 0))).toEqual([]);
  });

  test('deltas among other writes leave no gap, and a reader resumes at any offset', async () => {
    const [writer, other] = await openTwice(['c']);
    const followed = take(other.followEvents('c', 0), 250);
    const streamAll = async () => {
      for (const count of upTo(220)) await eventually(() => stream(writer, 'c', `${count}`));
    };
    const sayAll = async () => {
      for (const count of upTo(30)) await say(other, 'c', `message ${count}`);
    };

    await Promise.all([streamAll(), sayAll()]);

    const events = await followed;
    expect(events.map(({ offset }) => offset)).toEqual(upTo(250));
    expect(events.filter(({ replyId }) => replyId).map(({ text }) => Number(text))).toEqual(upTo(220));
    const resumed = await Promise.all(upTo(250).map((count) => take(other.followEvents('c', count - 1), 251 - count)));
    expect(resumed).toEqual(upTo(250).map((count) => events.slice(count - 1)));
    expect(await take(other.readEvents('c', Number.MAX_SAFE_INTEGER))).toEqual([]);
  });

  test("a write wakes only its own conversation's readers", async () => {
    const [writer, reader] = await openTwice(['busy', 'idle']);
    const looks = { busy: 0, idle: 0 };
    for (const id of Object.keys(looks)) void reader.waitFor(id, async () => void looks[id]++);
    async function writeAndWait(count) {
      const before = looks.busy;
      await say(writer, 'busy', `${count}`);
      await eventually(() => looks.busy > before);
    }

    for (const count of upTo(20)) await writeAndWait(count);

    // A reader also looks when it begins, when its watch is set up, and now and then in case a connection has died.
    expect(looks.idle).toBeLessThan(6);
  });

  test("a reader of an erased or mistyped conversation is told, and others' reads go on", async () => {
    const [writer, reader] = await openTwice(['c', 'erased']);
    await say(writer, 'c', 'Hello');
    const waiting = take(reader.followEvents('erased', 0)).catch((error) => error);

    const [mistyped, events] = await Promise.all([
      take(reader.readEvents(AWKWARD, 0)).catch((error) => error),
      take(reader.readEvents('c', 0)),
    ]);
    await writer.write('erased', (locked) => replaceWithTombstone(locked, 'sam'));

    expect(events).toMatchObject([{ text: 'Hello' }]);
    expect([mistyped, await waiting]).toEqual(Array(2).fill(expect.any(UnknownConversationError)));
  });

  test('a shared commit whose answer was lost is not written twice', async () => {
    const [store] = await openTwice(['c']);
    const progress = Object.assign(new Progress('r'), { newText: 'Hello' });
    await store.appendDelta({ ...progress.loneDelta(), conversationId: 'c', mayWrite: () => true });

    progress.newText += ', Ada';
    expect(progress.loneDelta()).toBeUndefined();
    await store.write('c', (locked) => progress.write(locked, true));

    expect((await take(store.readEvents('c', 0))).map(({ text }) => text)).toEqual(['Hello', ', Ada']);
  });

  describe('once a reply has ended', () => {
    const rowsIn = (store) => store.db.selectFrom('holdline_events').selectAll().orderBy('position').execute();
    const show = (store, replyId, pieces) =>
      store.write('c', async (locked) => {
        locked.row.streaming_reply = replyId;
        for (const text of pieces) await appendEvent(locked, { type: 'text_delta', replyId, text });
      });
    async function keep(locked, replyId, text) {
      await appendEvent(locked, { type: 'reply', replyId, text, citations: [], last: true });
      await foldDeltas(locked, replyId);
    }

    test('it is one row, smaller than its text, and a reader at any offset gets what a live one got', async () => {
      const [writer, reader] = await openTwice(['c']);
      await say(writer, 'c', 'Hello');
      for (const piece of LONG_ANSWER.match(/.{40}/gs)) await stream(writer, 'c', piece);
      const live = await take(reader.readEvents('c', 0));
      const resumeAll = () => Promise.all(live.map(({ offset }) => take(reader.readEvents('c', offset - 1))));

      const whileFolding = await writer.write('c', (locked) => keep(locked, 'r', LONG_ANSWER).then(resumeAll));

      const [reply] = await readEventsOfTypes(reader.scope('c'), ['reply']);
      expect(reply).toMatchObject({ offset: 52, replyId: 'r', text: LONG_ANSWER, citations: [], last: true });
      expect(whileFolding).toEqual(live.map((_, index) => live.slice(index)));
      expect(await resumeAll()).toStrictEqual(live.map((_, index) => [...live.slice(index), reply]));
      expect(await readEvents(reader.scope('c'), 20, 2)).toEqual(live.slice(20, 22));
      expect((await rowsIn(reader)).map(({ json }) => json.length < 2_000)).toEqual([true, true]);
    });

    test('events between its deltas keep their places, when it is interrupted too, and over many pages', async () => {
      const [store] = await openTwice(['c']);
      await show(store, 'first', [AWKWARD, '\ud83d', '\udc09', ...upTo(250).map(String)]);
      await say(store, 'c', 'Wait');
      await show(store, 'first', ['alone']);
      await say(store, 'c', 'Stop');
      await show(store, 'first', ['a', 'b', 'c']);
      const live = await take(store.readEvents('c', 0));

      await store.write('c', (locked) => discardStreamingReply(locked, true));
      await show(store, 'short', ['Ye', 's?']);
      await store.write('c', (locked) => keep(locked, 'short', 'Yes?'));
      await show(store, 'open', upTo(210).map(String));

      const events = await take(store.followEvents('c', 0), 473);
      expect(events.map(({ offset }) => offset)).toEqual(upTo(473));
      expect(events.slice(0, 260)).toMatchObject([...live, { type: 'reply_discarded', interrupted: true }]);
      const positions = (await rowsIn(store)).map(({ position }) => position);
      expect(positions.slice(0, 8)).toEqual([253, 254, 255, 256, 260, 261, 262, 263]);
      const firsts = await Promise.all(events.map(({ offset }) => take(store.readEvents('c', offset - 1), 1)));
      expect(firsts.flat()).toEqual(events);
    });

    test('search finds its words, and a delta that a hook never took is listed', async () => {
      const [store] = await openTwice(['c']);
      await show(store, 'r', ['Your ', 'atlas ', 'has ', 'shipped.']);
      const [, second] = await take(store.readEvents('c', 0));
      await store.write('c', (locked) => addDelivery(locked, second.offset, 'audit'));
      await store.db.updateTable('holdline_deliveries').set({ given_up_at: second.at, error: 'Down' }).execute();

      await store.write('c', (locked) => keep(locked, 'r', 'Your atlas has shipped.'));

      await store.indexWords();
      expect([...(await readWords(store.db, [1])).values()]).toEqual([expect.stringContaining('atlas')]);
      expect(await listUndelivered(store.db, {})).toMatchObject([{ id: 'c:2', event: second }]);
    });
  });

  if (kind === 'postgres') {
    test('a conversation whose row is held keeps no other from streaming', async () => {
      const [store, other] = await openTwice(['held', 'free']);
      const [holding, done] = [latch(), latch()];
      const write = other.write('held', () => (holding.open(), done.opened));
      await holding.opened;

      expect(await Promise.all([stream(store, 'held', 'Hi'), stream(store, 'free', 'Hi')])).toEqual([false, true]);

      done.open();
      await write;
    });
  }
});
