import { setTimeout } from 'node:timers/promises';
import { isGrpcServiceError, type Connection } from '@temporalio/client';
import { temporal as proto } from '@temporalio/proto';
import { Runtime } from '@temporalio/worker';
import { ATTRIBUTES } from '../workflows/search-attributes';

const KEYS = Object.values(ATTRIBUTES);
const TYPE_NAMES = { KEYWORD: 'Keyword', KEYWORD_LIST: 'KeywordList' };
const INVALID_ARGUMENT = 3;
const PROBES = 30;

/** As `temporal server start-dev --search-attribute` takes them. */
export const ATTRIBUTE_FLAGS = KEYS.map(({ name, type }) => `${name}=${TYPE_NAMES[type]}`);

/** Registers the attributes if they are missing and the namespace allows it. Tells whether they can be used. */
export async function ensureSearchAttributes(
  connection: Connection,
  namespace: string,
  stopped: AbortSignal,
): Promise<boolean> {
  const { workflowService, operatorService } = connection;
  // A query needs no operator's rights, so this also works on Temporal Cloud.
  const query = KEYS.map(({ name }) => `${name} = ''`).join(' AND ');
  const areKnown = () =>
    workflowService.countWorkflowExecutions({ namespace, query }).then(
      () => true,
      (error: unknown) => {
        if (isGrpcServiceError(error) && (error.code as number) === INVALID_ARGUMENT) return false;
        throw error;
      },
    );

  try {
    if (await areKnown()) return true;
    const types = KEYS.map(
      ({ name, type }) => [name, proto.api.enums.v1.IndexedValueType[`INDEXED_VALUE_TYPE_${type}`]] as const,
    );
    const refusal: unknown = await operatorService
      .addSearchAttributes({ namespace, searchAttributes: Object.fromEntries(types) })
      .then(
        () => undefined,
        (error: unknown) => error,
      );
    // The server takes a moment to know them, and another worker may have been first.
    for (let probes = 0; probes < (refusal ? 3 : PROBES); probes++) {
      await setTimeout(1_000, undefined, { signal: stopped });
      if (await areKnown()) return true;
    }
  } catch {
    if (stopped.aborted) return false;
  }
  const flags = KEYS.map(({ name, type }) => `--name ${name} --type ${TYPE_NAMES[type]}`).join(' ');
  Runtime.instance().logger.warn(
    `Working without search attributes. To filter in Temporal UI, run this and restart the worker: temporal operator search-attribute create --namespace ${namespace} ${flags}`,
  );
  return false;
}
