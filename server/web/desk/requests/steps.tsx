import { useCase } from '../case/context';
import { When } from '../time';
import type { Approval } from './history';

type Step = NonNullable<Approval['steps']>[number];

const list = new Intl.ListFormat('en');

/** Who has approved, and who is still needed. */
export function Steps({ item: { steps = [], step = 1, escalation } }: { item: Approval }) {
  const { who } = useCase();
  const isWorthShowing = steps.length > 1 || steps.some(({ count }) => count > 1);

  function progressOf({ count, approvedBy }: Step, place: number): string {
    const approved = approvedBy.length > 0 && `approved by ${list.format(approvedBy.map((id) => who(id, 'you')))}`;
    const missing = count - approvedBy.length;
    if (place < step) return approved || 'done';
    if (place > step) return count > 1 ? `later, ${count} people` : 'later';
    return approved ? `${approved}, ${missing} more needed` : count > 1 ? `${count} people needed` : 'needed now';
  }

  return (
    <>
      {isWorthShowing && (
        <ol class="steps" aria-label="Steps">
          {steps.map((one, index) => (
            <li key={index} aria-current={index + 1 === step ? 'step' : undefined}>
              <span>{one.from === 'customer' ? 'customer' : (one.role ?? 'staff')}</span>: {progressOf(one, index + 1)}
            </li>
          ))}
        </ol>
      )}
      {escalation && (
        <p class="muted">
          Passes to the role {escalation.role} <When at={escalation.at} />
        </p>
      )}
    </>
  );
}
