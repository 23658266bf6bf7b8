import type { HoldlineMessage, MessageMetadata } from './message';

/** The customer's messages that the conversation does not have. They stay on the screen until it does. */
export class Outbox {
  /** One that has failed keeps its place, `after` an offset. */
  readonly #entries = new Map<string, { message: HoldlineMessage; after: number }>();

  put(message: HoldlineMessage, delivery: MessageMetadata['delivery'], after = Number.MAX_SAFE_INTEGER): void {
    this.#entries.set(message.id, { message: { ...message, metadata: { from: 'customer', delivery } }, after });
  }

  showIn(logged: HoldlineMessage[]): HoldlineMessage[] {
    for (const { id } of logged) this.#entries.delete(id);
    const placeOf = ({ id, metadata }: HoldlineMessage) => this.#entries.get(id)?.after ?? metadata?.offset ?? 0;
    const unsent = [...this.#entries.values()].map(({ message }) => message);
    return [...logged, ...unsent].sort((a, b) => placeOf(a) - placeOf(b));
  }
}
