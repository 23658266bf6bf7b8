import type { Me } from '../api';
import { useWindowValue } from '../hooks';
import { Placeholder } from '../parts';
import { Case } from './case';
import { Inbox } from './inbox';

export function Desk({ me }: { me: Me }) {
  const id = useWindowValue('hashchange', () => /^#\/([\w-]+)$/.exec(location.hash)?.[1]);
  return (
    <main class={id ? 'desk has-case' : 'desk'}>
      <Inbox current={id} me={me} />
      {id ? (
        <Case key={id} id={id} me={me} />
      ) : (
        <Placeholder title="Choose a conversation">What has waited longest is at the top.</Placeholder>
      )}
    </main>
  );
}
