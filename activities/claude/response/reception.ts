import type Anthropic from '@anthropic-ai/sdk';
import type { Request } from '../request/build-request';
import { isCall, type ReplyBlock } from '../transcript/messages';
import { hasFallenBack } from './billed-iterations';
import { isKnownBlock } from './block-fields';
import { fieldsOf, listOf, parseJson, textOf } from './loose';
import { ReportedUsage } from './reported-usage';
import { ShownText, type OnText } from './shown-text';

type Message = Anthropic.Beta.BetaMessage;
type Call = Extract<ReplyBlock, { input: unknown }>;
type Event = Anthropic.Beta.BetaRawMessageStreamEvent;

/** A response, with the text that the customer was shown as it came. */
export type Received = Message & { shownText: string };

/** Follows one response's events. The SDK puts its blocks together, but is not trusted with inputs, text or usage. */
export class Reception {
  readonly usage = new ReportedUsage();
  readonly #shown: ShownText;
  #snapshot: Message | undefined;
  /** By their index: each call as it began, and the JSON that was streamed as its input. */
  readonly #calls = new Map<number, { block: Call; json: string }>();
  /** Blocks of an unknown kind that came in pieces, which nothing here can put together. */
  readonly #unassembled = new Set<number>();
  #hasStopped = false;
  #wentOnAfterStopReason = false;

  constructor(
    private readonly request: Request,
    onText?: OnText,
  ) {
    this.#shown = new ShownText(onText);
  }

  /** Whether all of the content has come. If the stream breaks after that, Claude is not asked again. */
  get isWhole(): boolean {
    return this.#hasStopped || (Boolean(this.#snapshot?.stop_reason) && !this.#wentOnAfterStopReason);
  }

  take(event: Event, snapshot: Message): void {
    this.#snapshot = snapshot;
    switch (event.type) {
      case 'content_block_delta':
        this.#noteMoreContent(snapshot);
        return this.#takeDelta(event, snapshot);
      case 'content_block_start':
        this.#noteMoreContent(snapshot);
        return this.#takeBlock(event.content_block, snapshot.content.length - 1, snapshot);
      case 'message_start':
        this.usage.take(snapshot.usage);
        return blocksOf(snapshot).forEach((block, index) => this.#takeBlock(block, index, snapshot));
      case 'message_delta':
        this.#wentOnAfterStopReason = false;
        return this.usage.takeLast(event.usage);
      case 'message_stop':
        this.#hasStopped = true;
        return;
      case 'content_block_stop':
        return;
    }
  }

  /** What has come so far, if anything has. */
  message(): Received | undefined {
    if (!this.#snapshot) return undefined;
    const content = blocksOf(this.#snapshot).flatMap((block, index) => {
      const call = this.#calls.get(index);
      if (call) return { ...call.block, input: inputOf(call.block, call.json) };
      return this.#unassembled.has(index) ? [] : block;
    });
    const isAtLimit = this.usage.counts.output >= this.request.max_tokens;
    const stop_reason = this.#snapshot.stop_reason ?? (isAtLimit ? 'max_tokens' : null);
    return { ...this.#snapshot, content, stop_reason, shownText: this.#shown.text };
  }

  /** More content means that any stop reason and count of output so far came too early. */
  #noteMoreContent({ stop_reason }: Message): void {
    this.#wentOnAfterStopReason = Boolean(stop_reason);
    this.usage.hasOutput = false;
  }

  #takeBlock(block: ReplyBlock, index: number, snapshot: Message): void {
    // A block that was left incomplete gives its index to the next.
    this.#unassembled.delete(index);
    this.#calls.delete(index);
    if (block.type === 'text') return this.#shown.add(textOf(block.text));
    if (isCall(block)) {
      this.#calls.set(index, { block, json: '' });
      this.#shown.add(remarkBeforeCall(this.request, snapshot));
    }
    this.#shown.interrupt(block);
  }

  #takeDelta({ delta, index, replayed }: Anthropic.Beta.BetaRawContentBlockDeltaEvent, { content }: Message): void {
    if (delta.type === 'text_delta') return replayed ? undefined : this.#shown.add(delta.text);
    const call = this.#calls.get(index);
    const type = content[index]?.type;
    if (call && delta.type === 'input_json_delta') call.json += delta.partial_json;
    else if (type && !isKnownBlock(type)) this.#unassembled.add(index);
  }
}

function blocksOf({ content }: Message): Message['content'] {
  return listOf(content).map(fieldsOf) as unknown as Message['content'];
}

/** The SDK would complete an input that is cut short. Here one that is not whole JSON stays text, and so cannot run. */
function inputOf({ input }: Call, json: string): unknown {
  const given = json || (input ?? {});
  return typeof given === 'string' ? (parseJson(given) ?? given) : given;
}

/**
 * Some models put what they write before a call, such as `wait`, into a thinking block. With these settings, that is
 * the only thinking that has text. With any other, it cannot be told from reasoning, which no customer may see.
 */
function returnsOnlyRemarks({ thinking }: Request): boolean {
  if (thinking?.type === 'between_tools') return true;
  return thinking !== undefined && 'display' in thinking && thinking.display === 'updates';
}

/** What Claude said to the customer in the thinking block before the call that `message` ends with. */
function remarkBeforeCall(request: Request, message: Message): string {
  const block = message.content.at(-2);
  // A fallback model may think by other settings.
  const isRemark = block?.type === 'thinking' && returnsOnlyRemarks(request) && !hasFallenBack(request, message);
  return isRemark ? textOf(block.thinking) : '';
}
