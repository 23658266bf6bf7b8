/** Only a run of a release up to 0.2.0 asks for this. The dispatcher drains its outbox, so nothing is left for it. */
export function notify(): Promise<number[]> {
  return Promise.resolve([]);
}
