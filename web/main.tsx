import { render } from 'preact';
import { get, token, type Me } from './api';
import { Chat } from './chat';
import { Desk } from './desk/desk';
import { inWords } from './format';
import { useLoad, useWindowValue } from './hooks';
import icon from './icon.svg';
import { Placeholder } from './parts';

interface Config {
  /** The sample people, in development. */
  picker: string[] | null;
  origins: string[];
}

// A fragment reaches neither the server's log nor a referrer.
function takeTokenFromAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!given) return;
  history.replaceState(null, '', location.pathname + location.search);
  token.set(given);
}
takeTokenFromAddress();
addEventListener('hashchange', takeTokenFromAddress);

async function loadConfig(): Promise<Config> {
  const config = (await (await fetch('console.json')).json()) as Config;
  addEventListener('message', ({ origin, data }: MessageEvent<{ holdlineToken?: unknown } | null>) => {
    if (config.origins.includes(origin) && typeof data?.holdlineToken === 'string') token.set(data.holdlineToken);
  });
  return config;
}

function App() {
  const { data: config, error } = useLoad(loadConfig, null);
  const current = useWindowValue('token', token.get);
  const signOut = () => {
    location.hash = '';
    token.set(null);
  };
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src={icon} alt="" />
          Holdline
        </span>
        {current && config?.picker && <button onClick={signOut}>Signed in as {inWords(current)} · Switch</button>}
      </header>
      {current ? <SignedIn token={current} /> : config ? <SignIn {...config} /> : <Placeholder error={error} />}
    </>
  );
}

function SignedIn({ token }: { token: string }) {
  const { data: me, error } = useLoad(() => get<Me>('me'), token);
  if (!me) return <Placeholder error={error} />;
  return me.roles.includes('staff') ? <Desk key={me.id} me={me} /> : <Chat key={me.id} me={me} />;
}

function SignIn({ picker }: Config) {
  if (!picker)
    return (
      <Placeholder title="You are not signed in">Open this page again from the site that sent you here.</Placeholder>
    );
  return (
    <Placeholder title="Who would you like to be?">
      <p>These are sample people, for development. Open a second window to be two of them.</p>
      <div class="actions">
        {picker.map((id) => (
          <button key={id} class="primary" onClick={() => token.set(id)}>
            {inWords(id)}
          </button>
        ))}
      </div>
    </Placeholder>
  );
}

render(<App />, document.body);
