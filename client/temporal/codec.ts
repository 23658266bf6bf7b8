import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';
import { temporal } from '@temporalio/proto';

const ENCODING = 'binary/encrypted';
const [IV_BYTES, TAG_BYTES] = [12, 16];
const { Payload: Proto } = temporal.api.common.v1;

const text = (bytes: Uint8Array | undefined) => Buffer.from(bytes ?? []).toString();

/** AES-256-GCM under keys given as `id:base64,…`. The first encrypts, all decrypt, and plain payloads pass through. */
function createCodec(setting: string): PayloadCodec {
  const keys = setting
    .split(',')
    .filter((entry) => entry.trim())
    .map(parseKey);
  const [current] = keys;
  if (!current || new Set(keys.map(({ id }) => id)).size < keys.length) {
    throw new Error('HOLDLINE_PAYLOAD_KEYS needs at least one key, and a different id for each.');
  }

  const encrypt = (payload: Payload): Payload => {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', current.key, iv);
    return {
      metadata: { encoding: Buffer.from(ENCODING), 'encryption-key-id': Buffer.from(current.id) },
      data: Buffer.concat([iv, cipher.update(Proto.encode(payload).finish()), cipher.final(), cipher.getAuthTag()]),
    };
  };

  const decrypt = (payload: Payload): Payload => {
    if (text(payload.metadata?.encoding) !== ENCODING) return payload;
    const id = text(payload.metadata?.['encryption-key-id']);
    const key = keys.find((one) => one.id === id)?.key;
    if (!key) throw new Error(`A payload is encrypted with key "${id}". Add that key to HOLDLINE_PAYLOAD_KEYS.`);
    const data = Buffer.from(payload.data ?? []);
    const decipher = createDecipheriv('aes-256-gcm', key, data.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(data.subarray(-TAG_BYTES));
    return Proto.decode(Buffer.concat([decipher.update(data.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]));
  };

  return {
    encode: (payloads) => Promise.resolve().then(() => payloads.map(encrypt)),
    decode: (payloads) => Promise.resolve().then(() => payloads.map(decrypt)),
  };
}

export function codecsFor(keys: string | undefined): PayloadCodec[] {
  return keys ? [createCodec(keys)] : [];
}

/** For workers. Temporal loads the failure converter by its path, which a bundled client does not have. */
export function dataConverterFor(keys: string | undefined): DataConverter {
  return keys ? { payloadCodecs: codecsFor(keys), failureConverterPath: require.resolve('#failure-converter') } : {};
}

function parseKey(entry: string, index: number): { id: string; key: Buffer } {
  const [, id, base64 = ''] = /^\s*([\w.-]+):([\w+/-]{43}=?)\s*$/.exec(entry) ?? [];
  if (id) return { id, key: Buffer.from(base64, 'base64') };
  throw new Error(
    `Key ${index + 1} of HOLDLINE_PAYLOAD_KEYS must be id:base64, of 32 bytes. Make one with: openssl rand -base64 32`,
  );
}
