import { render } from 'preact';
import { Chat } from './chat';
import { Desk } from './desk/desk';
import { useWindowValue } from './hooks';
import { Placeholder } from './parts';
import { isAtReport } from './report/address';
import { ReportPage } from './report/report';
import { loadedConfig, type Config } from './sign-in/config';
import { currentSession } from './sign-in/session';
import { SignedOut } from './sign-in/signed-out';
import { startSession } from './sign-in/start';
import { TopBar } from './sign-in/top-bar';
import './styles/sign-in.css';
import { say, speakTo } from './words';

function App({ config }: { config: Config }) {
  const { state, visit } = useWindowValue('session', currentSession);
  const isStaff = visit?.me.roles.includes('staff');
  speakTo(isStaff ? 'staff' : 'customer', config.words);
  const showsReport = useWindowValue('hashchange', isAtReport);
  const Page = !isStaff ? Chat : showsReport ? ReportPage : Desk;
  return (
    <>
      <TopBar visit={visit}>
        {isStaff && (showsReport ? <a href="#/">Back to the desk</a> : <a href="#report">Report</a>)}
      </TopBar>
      {visit ? (
        <Page key={visit.key} me={visit.me} />
      ) : (
        <main class="entrance">
          <h1 class="visually-hidden">{document.title}</h1>
          {state === 'waiting' || state === 'unreachable' ? (
            <Placeholder error={state === 'unreachable' ? say('unreachable') : undefined} />
          ) : (
            <SignedOut config={config} hasEnded={state === 'ended'} />
          )}
        </main>
      )}
    </>
  );
}

void startSession();
speakTo('customer');
render(<Placeholder />, document.body);
void loadedConfig.then((config) => render(<App config={config} />, document.body));
