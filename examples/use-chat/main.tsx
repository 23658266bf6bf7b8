import { createChat } from 'holdline/ai-sdk';
import { createClient } from 'holdline/fetch';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Chat } from './chat';

// This demo keeps its settings after the # of its address. The defaults suit `holdline dev`.
// Your own page has a fixed `url`, and gets its token from your sign-in.
const settings = new URLSearchParams(location.hash.slice(1));

const support = createChat({
  client: createClient({ url: settings.get('url') ?? location.origin, token: settings.get('token') ?? 'ada' }),
  agent: settings.get('agent') ?? 'bookstore',
  conversationId: settings.get('conversation'),
  onStart(id) {
    settings.set('conversation', id);
    history.replaceState(null, '', `#${settings.toString()}`);
  },
});

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <Chat support={support} />
  </StrictMode>,
);
