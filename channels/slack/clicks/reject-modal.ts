import type { ModalView } from '@slack/web-api';
import { plain } from '../blocks';
import { REJECT, type ShownRequest } from '../buttons';

/** The id of the modal's block, and of its field. */
export const REASON = 'reason';

/** It holds nothing of the request but its ids, so it may be opened before the clicker is known. */
export function rejectModal(card: { shown: ShownRequest; channel: string; ts?: string }): ModalView {
  return {
    type: 'modal',
    callback_id: REJECT,
    private_metadata: JSON.stringify(card),
    title: plain('Reject the request'),
    submit: plain('Reject'),
    close: plain('Cancel'),
    blocks: [
      {
        type: 'input',
        block_id: REASON,
        label: plain('Reason'),
        hint: plain('The assistant reads it, and the customer may be told it word for word.'),
        element: { type: 'plain_text_input', action_id: REASON, multiline: true, max_length: 1_000 },
      },
    ],
  };
}

/** Keeps the modal open, with the reason as it was typed and `note` below it. */
export function keepModalOpen(note: string): Response {
  return Response.json({ response_action: 'errors', errors: { [REASON]: note } });
}
