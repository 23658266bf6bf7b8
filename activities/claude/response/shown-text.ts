import { isBlank } from '../../text';
import { isThinking } from '../transcript/messages';

const ENDS_A_WORD = /[\p{Ll}.!?…]$/u;
const BEGINS_A_SENTENCE = /^\p{Lu}/u;

export type OnText = (added: string, isFirst: boolean) => void;

/** Joins a reply's pieces of text into what the customer reads. It only ever grows, as the screen does. */
export class ShownText {
  text = '';
  #gap: 'paragraph' | 'handover' | undefined;
  /** Blank text waits for what follows it, so that a reply of nothing else is never on the screen. */
  #blanks = '';

  constructor(private readonly onText?: OnText) {}

  /** Text blocks in a row are one passage, split by its citations, so nothing comes between them. */
  add(piece: string): void {
    if (this.text && !this.#gap) return this.#show(piece);
    this.#blanks += piece;
    if (isBlank(piece)) return;
    const next = this.#blanks;
    const isNewParagraph =
      this.#gap === 'paragraph' || (ENDS_A_WORD.test(this.text.slice(-2)) && BEGINS_A_SENTENCE.test(next));
    this.#show(this.text && isNewParagraph ? this.#missingLineBreaks() + next.trimStart() : next);
    [this.#gap, this.#blanks] = [undefined, ''];
  }

  /** For a block that is not text. A fallback model goes on where the last one stopped, even inside a word. */
  interrupt(block: { type: string }): void {
    if (block.type === 'fallback') this.#gap ??= 'handover';
    else if (!isThinking(block) || this.#gap !== 'handover') [this.#gap, this.#blanks] = ['paragraph', ''];
  }

  #show(added: string): void {
    this.onText?.(added, !this.text);
    this.text += added;
  }

  #missingLineBreaks(): string {
    return this.text.endsWith('\n\n') ? '' : this.text.endsWith('\n') ? '\n' : '\n\n';
  }
}
