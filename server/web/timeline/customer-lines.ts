import { inWords } from '../format';
import { say } from '../words';
import { line, type ShownEvent } from './items';

const CHANGES = { edited: 'wasEdited', terms_changed: 'hadTermsChanged' } as const;

/** What the customer reads between the messages. */
export function customerLine(event: ShownEvent): string | undefined {
  switch (event.type) {
    case 'approval_requested':
      if (!event.change || event.change === 'escalated') return undefined;
      return line(inWords(event.tool), say(CHANGES[event.change]));
    case 'handoff':
      if (!event.joined) return say('passedToTeam');
      return event.name ? say('joined', { name: event.name }) : say('someoneJoined');
    case 'handback':
      return say('handedBack');
    case 'turn_ended':
      return event.reason === 'interrupted' ? say('stopped') : undefined;
    default:
      return undefined;
  }
}
