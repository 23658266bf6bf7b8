/** For staff and developers. Customers are not told which agents there are. */
export function noSuchAgent(name: string, known: string[]): string {
  return `No worker has an agent named ${JSON.stringify(name)}. The workers have: ${known.join(', ') || 'none yet'}.`;
}
