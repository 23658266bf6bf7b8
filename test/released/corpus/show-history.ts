// Prints a history, an event to a line: npx tsx test/released/corpus/show-history.ts <release>/<name> [--payloads]
import { parseArgs } from 'node:util';
import { decrypted } from './decrypt';
import { readCorpus } from './files';
import { readEvents } from './read-history';

async function show() {
  const { values, positionals } = parseArgs({ options: { payloads: { type: 'boolean' } }, allowPositionals: true });
  const [release, ...path] = (positionals[0] ?? '').split('/');
  const run = release && readCorpus(release).find(({ name }) => name === path.join('/'));
  if (!run) throw new Error('Give a history as the replay test names it: <release>/<name in its manifest>.');

  for (const { id, type, attributes, name, summary, input, result } of readEvents(await decrypted(run.history))) {
    const scheduledAt = Number(attributes.scheduledEventId);
    const origin = type.startsWith('activity') && scheduledAt ? `of ${scheduledAt}` : undefined;
    const payload = values.payloads ? JSON.stringify(input ?? result) : undefined;
    console.log([id, type, name, origin, summary && `"${summary}"`, payload].filter(Boolean).join(' '));
  }
}

show();
