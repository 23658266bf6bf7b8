/** All that the customer's page says by itself, in English. A translation keeps each `{placeholder}`. */
export const WORDS = {
  loading: 'Loading…',
  unreachable: 'The server cannot be reached. Check your connection.',
  tooMany: 'That is too much at once. Please wait a moment.',
  saved: 'Saved. It takes effect as soon as the service is back.',

  signedOut: 'You are not signed in',
  signedOutHelp: 'Open this page again from the site that sent you here.',
  signedInAs: 'Signed in as {name}',
  signOut: 'Sign out',

  noAssistant: 'No assistant is running yet',
  noAssistantHelp: 'Please come back in a little while.',
  welcome: 'How can we help?',
  welcomeHelp: 'Write below, in any language.',
  conversation: 'Conversation',
  conversations: 'Conversations',
  newConversation: 'New conversation',
  requestsWaiting: 'Requests waiting: {count}',
  waitingElsewhere: 'A request is still open in another conversation, so there is no need to ask for it again.',
  goBackTo: 'Go back to “{title}”',
  closed: 'This conversation is closed.',

  write: 'Write a message',
  send: 'Send',
  stop: 'Stop',
  sending: 'Sending…',
  notSentYet: 'Not sent yet. We will keep trying.',
  attach: 'Attach',
  filesToSend: 'Files to send',
  filesLost: 'The page was reloaded while files were being sent. If they are not above, attach them again.',
  remove: 'Remove',
  removeFile: 'Remove {name}',

  you: 'You',
  assistant: 'Assistant',
  teamMember: 'Team member',
  source: 'Source:',
  table: 'Table',
  yes: 'Yes',
  no: 'No',
  working: 'Working…',
  delayed: 'This is taking longer than usual. Your message is safe.',
  stopped: 'Stopped',
  underWay: 'This is under way. You can keep writing, or leave and come back.',

  passedToTeam: 'Passed to the team',
  joined: '{name} has joined',
  someoneJoined: 'A team member has joined',
  handedBack: 'Handed back to the assistant',
  teamWillAnswer: 'A team member will answer you here.',
  theirTurn: '{name} will answer you here.',
  yourTurn: '{name} has written. It is your turn.',
  yourTurnUnnamed: 'A team member has written. It is your turn.',

  pleaseConfirm: 'Please confirm',
  reviewing: 'A colleague is reviewing this',
  checking: 'A colleague is checking this',
  keepWriting: 'You can keep writing, or leave and come back.',
  askedAt: 'Asked: {time}',
  openUntil: 'Open until: {time}',
  step: 'Step {step} of {steps}',
  approvals: 'Approvals: {approved} of {count}',
  edited: 'A colleague has changed this request.',
  termsChanged: 'The terms of this request have changed.',
  confirm: 'Confirm',
  decline: 'Decline',
  withdraw: 'Withdraw request',
  answerSaved: 'Your answer ({answer}) is saved. It takes effect as soon as the service is back.',
  changedMeanwhile: 'This request changed before your answer arrived. Please read it again.',
  settledMeanwhile: 'This request was already settled when your answer arrived.',

  callRunning: 'running',
  callWaiting: 'waiting',
  callApproved: 'approved',
  callUnknown: 'unknown',
  callDone: 'done',
  callFailed: 'failed',
  callRepeated: 'repeated',
  callRejected: 'rejected',
  callExpired: 'expired',
  callWithdrawn: 'withdrawn',
  callInterrupted: 'interrupted',
};

export type Word = keyof typeof WORDS;

/** `names` translates the names of agents and tools, and the keys of `terms`. What is left out stays as it was. */
export type Translation = Partial<typeof WORDS> & { names?: Record<string, string> };

/** By language tag, such as `de` or `pt-BR`. */
export type Translations = Record<string, Translation>;
