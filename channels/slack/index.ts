export type { SlackPerson, SlackUser } from './clicks/admit';
export { slackCards, type SlackCardsOptions, type SlackCardTopic } from './slack-cards';
export { slackReceiver, type SlackReceiver, type SlackReceiverOptions } from './slack-receiver';
