import Anthropic from '@anthropic-ai/sdk';
import fc from 'fast-check';
import { reply } from 'holdline/testing';
import { readingInBulk } from '../../../activities/claude/stream/read-in-bulk';
import { completeMessage } from '../../../testing/fake-claude/complete-message';
import { streamEvents } from '../../../testing/fake-claude/stream-events';

const REQUEST = { model: 'claude-sonnet-5-6', max_tokens: 100, system: [], tools: [], messages: [] };

function framesOf(texts, lineEnd = '\n') {
  const message = completeMessage(reply(...texts), REQUEST, true);
  const events = Object.values(streamEvents(message)).flat();
  return events.map((event) => [`event: ${event.type}`, `data: ${JSON.stringify(event)}`, '', ''].join(lineEnd));
}

/** Has the real SDK read these chunks in bulk, on a beat that is always due. */
async function read(chunks) {
  const seen = { deltas: 0, beats: 0 };
  const beat = {
    isOn: true,
    get next() {
      return { begins: Promise.resolve(seen.beats++) };
    },
  };
  const fetch = async () => new Response(ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk))));
  const { content } = await new Anthropic({ apiKey: 'dummy', baseURL: 'http://127.0.0.1', fetch }).beta.messages
    .stream(REQUEST, { middleware: [readingInBulk(beat, () => true)] })
    .on('text', () => seen.deltas++)
    .finalMessage();
  return { ...seen, texts: content.flatMap(({ text }) => text ?? []) };
}

test("each block's text that has gathered reaches the SDK as one event", async () => {
  const texts = ['a'.repeat(200), 'b'.repeat(200)];

  expect(await read([framesOf(texts).join('')])).toMatchObject({ texts, deltas: 2 });
});

test('a source that gives one event at a time is read to its end in one beat', async () => {
  const texts = ['a'.repeat(2_000)];

  expect(await read(framesOf(texts))).toMatchObject({ texts, beats: 1 });
});

test('any text comes through whole, wherever the chunks end', async () => {
  const piece = fc.constantFrom('a', 'ç', '🐉', '"', '\\', '\n\n', '\0', '"}}', 'event: content_block_delta\ndata: ');
  const texts = fc.array(fc.string({ unit: piece, minLength: 1, maxLength: 80, size: 'max' }), {
    minLength: 1,
    maxLength: 3,
  });
  const cuts = fc.array(fc.noBias(fc.nat(6_000)));

  await fc.assert(
    fc.asyncProperty(texts, cuts, fc.constantFrom('\n', '\n', '\r\n'), async (texts, cuts, lineEnd) => {
      const bytes = Buffer.from(framesOf(texts, lineEnd).join(''));
      const ends = [...cuts.toSorted((a, b) => a - b), Infinity];
      const chunks = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));

      expect((await read(chunks)).texts).toEqual(texts);
    }),
    { seed: 1042, numRuns: 200 },
  );
});
