import { homedir, hostname } from 'node:os';
import { decrypted } from '../corpus/decrypt';
import { History } from '../corpus/files';

/** Takes out what names the machine or its folders, and fails if any of it is left, even encrypted. */
export async function anonymise(history: History, releaseRoot: string): Promise<History> {
  strip(history);
  const bytes = Buffer.from(History.encode(await decrypted(history)).finish());
  const left = [`@${hostname()}`, `${homedir()}/`, releaseRoot, __dirname, 'node_modules'].find((text) =>
    bytes.includes(text),
  );
  if (left) throw new Error(`A history still holds "${left}".`);
  return history;
}

function strip(value): void {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  delete value.identity;
  delete value.stackTrace;
  // Replay does not read these, and they do not compress.
  delete value.requestId;
  delete value.taskId;
  // Where payloads are encrypted, this holds a failure's message and stack.
  delete value.encodedAttributes;
  // The name of a sticky queue begins with its worker's identity.
  if (value.normalName || value.name?.includes?.(hostname())) value.name = 'sticky';
  Object.values(value).forEach(strip);
}
