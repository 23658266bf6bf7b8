export * from './agent';
export { webhook, type WebhookOptions, type WebhookPayload } from './channels/webhook/webhook';
