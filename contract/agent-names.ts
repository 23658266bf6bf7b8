/** For staff and developers. The HTTP API names only the agents that it offers. */
export function noSuchAgent(name: string, known: string[]): string {
  return `No worker has an agent named ${JSON.stringify(name)}. The workers have: ${known.join(', ') || 'none yet'}.`;
}
