import type { Translations } from '../../../contract/words';

const RETRY_MS = 2_000;

export interface Config {
  /** The sample people, in development. */
  picker: string[] | null;
  origins: string[];
  /** Where staff sign in by OpenID Connect. */
  signInUrl?: string;
  words?: Translations;
}

async function load(): Promise<Config> {
  for (;;) {
    try {
      const response = await fetch('console.json');
      if (response.ok) return (await response.json()) as Config;
    } catch {
      // The server may be restarting.
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const loadedConfig = load();
