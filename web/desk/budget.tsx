import { post, type Status } from '../api';
import { useAction } from '../hooks';
import { Feedback } from '../parts';

const number = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });

export function Budget({ path, status: { usage, budget } }: { path: string; status: Status }) {
  const action = useAction();
  const meters = [
    ['roundsPerTurn', 'Rounds this turn', usage.turn.rounds],
    ['tokensPerTurn', 'Tokens this turn', usage.turn.tokens],
    ['tokensPerConversation', 'Tokens in all', usage.conversation.tokens],
    ['usdPerConversation', 'US dollars in all', usage.conversation.usd],
  ] as const;

  return (
    <section class="budget">
      <h2>Budget</h2>
      {meters.map(([name, label, used]) => {
        const limit = budget?.[name];
        return (
          <div key={name}>
            <span class="meta">
              {label}
              <span>
                {number.format(used)}
                {limit && ` of ${number.format(limit)}`}
              </span>
            </span>
            {limit && <meter aria-label={label} value={used} max={limit} high={limit * 0.8} optimum={0} />}
            {limit && used >= limit * 0.8 && (
              <button
                class="link"
                disabled={action.busy}
                onClick={() => action.run(() => post(`${path}/budget`, { [name]: limit * 2 }))}
              >
                Raise to {number.format(limit * 2)}
              </button>
            )}
          </div>
        );
      })}
      <Feedback {...action} />
    </section>
  );
}
