import { InvalidArgumentError } from 'commander';

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Use a number from 0 to 65535.');
  return Number(text);
}

export function portRefused(port: number, flag: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`Port ${port} cannot be used (${(cause as Error).message}). Choose another with ${flag}.`, {
      cause,
    });
  };
}
