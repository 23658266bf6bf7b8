import type { Word } from '../../../contract/words';
import { inWords } from '../format';
import { Time } from '../parts';
import type { Call, Item, Speech } from '../timeline/items';
import { say } from '../words';
import { Attachment } from './attachment';
import { Link, Markdown, PlainText } from './text';

const PROGRESS: Record<Call['progress'], Word> = {
  running: 'callRunning',
  waiting: 'callWaiting',
  approved: 'callApproved',
  unknown: 'callUnknown',
  done: 'callDone',
  failed: 'callFailed',
  repeated: 'callRepeated',
  rejected: 'callRejected',
  expired: 'callExpired',
  withdrawn: 'callWithdrawn',
  interrupted: 'callInterrupted',
};

interface Props<Shown> {
  conversationId: string;
  viewer: 'customer' | 'staff';
  item: Shown & { at: string };
}

export function Entry({ item, ...shared }: Props<Item>) {
  switch (item.kind) {
    case 'speech':
      return <SpeechEntry {...shared} item={item} />;
    case 'call':
      return <CallEntry {...shared} item={item} />;
    case 'aside':
      return (
        <p class="aside">
          <span>{item.text}</span> <Time at={item.at} />
        </p>
      );
    case 'note':
      return (
        <div class="note">
          <span class="speaker">
            {item.title} · not shown to the customer <Time at={item.at} />
          </span>
          <PlainText text={item.text} />
          {item.reason && <p class="muted">Reason: {item.reason}</p>}
        </div>
      );
  }
}

function SpeechEntry({ conversationId, viewer, item }: Props<Speech>) {
  const customer = viewer === 'staff' ? 'Customer' : say('you');
  const speaker = item.name ?? { customer, agent: say('assistant'), staff: say('teamMember') }[item.from];
  return (
    <div class={`speech from-${item.from}`}>
      <span class="speaker">
        <bdi>{speaker}</bdi> <Time at={item.at} />
      </span>
      {item.files?.map((file) => (
        <Attachment key={file.id} conversationId={conversationId} file={file} />
      ))}
      {item.from === 'agent' ? <Markdown text={item.text} /> : <PlainText text={item.text} />}
      {item.citations?.map(({ title, url = '' }) => (
        <cite key={url + title}>
          <span class="muted">{say('source')}</span> <Link url={url}>{title}</Link>
        </cite>
      ))}
    </div>
  );
}

function CallEntry({ viewer, item: { tool, input, originalInput, progress, request, at } }: Props<Call>) {
  // Once a call has run, its summary may be out of date: the last approver can have edited it.
  const wasDropped = progress === 'withdrawn' || progress === 'rejected' || progress === 'expired';
  const summary = viewer === 'customer' && wasDropped ? request?.summary : undefined;
  return (
    <p class="call">
      <span class={`badge ${progress}`}>{say(PROGRESS[progress])}</span> <bdi>{summary ?? inWords(tool)}</bdi>
      {input !== undefined && <code>{JSON.stringify(input)}</code>}
      {originalInput !== undefined && <span title={`Claude asked for ${JSON.stringify(originalInput)}`}>(edited)</span>}
      <Time at={at} />
    </p>
  );
}
