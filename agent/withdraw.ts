import { z } from 'zod';
import { defineTool } from './define-tool';
import { directed } from './directive';
import type { Tool } from './tool';

/** The workflow knows what waits, so it gives this call its result. */
export function withdrawTool(): Tool {
  return defineTool({
    name: 'withdraw_request',
    description:
      'Takes back a call of yours that still waits for a person, so that it is never carried out. Use it when the customer no longer wants it. If they want something else in its place, such as another amount, withdraw the old call first and then make the new one, or both could be carried out.',
    input: z.object({
      call_id: z
        .string()
        .regex(/^[ -~]{1,128}$/)
        .describe('The id of the tool_use that waits'),
    }),
    effect: 'read',
    strict: false,
    run: ({ call_id }) => directed({ do: 'withdraw', toolUseId: call_id }, 'Not withdrawn. The request still stands.'),
  });
}
