import { askClaude, stopRound } from './claude/ask-claude';
import { heartbeating } from './heartbeating';
import { load } from './load';
import { notify } from './notify';
import { save } from './save';
import type { Services } from './services';
import { recoverCall, resolveCall } from './tools/recover-call';
import { reviewCall, reviewEdit } from './tools/review-call';
import { runCall } from './tools/run-call';

export type Activities = ReturnType<typeof createActivities>;

export function createActivities(services: Services) {
  const bind =
    <Input, Output>(activity: (services: Services, input: Input) => Promise<Output>) =>
    (input: Input) =>
      heartbeating(() => activity(services, input));

  return {
    load: bind(load),
    save: bind(save),
notify: bind(notify),
    askClaude: bind(askClaude),
    stopRound: bind(stopRound),
    reviewCall: bind(reviewCall),
    reviewEdit: bind(reviewEdit),
    runCall: bind(runCall),
    recoverCall: bind(recoverCall),
    resolveCall: bind(resolveCall),
  };
}
