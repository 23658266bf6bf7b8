import { isBlank } from '../../text';
import { isThinking } from '../transcript/messages';

const ENDS_A_WORD = /[\p{Ll}.!?…]$/u;
const BEGINS_A_SENTENCE = /^\p{Lu}/u;

/** Joins a reply's pieces of text into what the customer reads. It only ever grows, as the screen does. */
export class ShownText {
  text = '';
  #gap: 'paragraph' | 'handover' | undefined;
  /** Blank text waits for what follows it, so that a reply of nothing else is never on the screen. */
  #blanks = '';

  /** Text blocks in a row are one passage, split by its citations, so nothing comes between them. */
  add(piece: string): void {
    if (this.text && !this.#gap) return void (this.text += piece);
    this.#blanks += piece;
    if (isBlank(piece)) return;
    const next = this.#blanks;
    const isNewParagraph =
      this.#gap === 'paragraph' || (ENDS_A_WORD.test(this.text.slice(-2)) && BEGINS_A_SENTENCE.test(next));
    this.text += this.text && isNewParagraph ? this.#missingLineBreaks() + next.trimStart() : next;
    [this.#gap, this.#blanks] = [undefined, ''];
  }

  /** For a block that is not text. A fallback model goes on where the last one stopped, even inside a word. */
  interrupt(block: { type: string }): void {
    if (block.type === 'fallback') this.#gap ??= 'handover';
    else if (!isThinking(block) || this.#gap !== 'handover') [this.#gap, this.#blanks] = ['paragraph', ''];
  }

  #missingLineBreaks(): string {
    return this.text.endsWith('\n\n') ? '' : this.text.endsWith('\n') ? '\n' : '\n\n';
  }
}
