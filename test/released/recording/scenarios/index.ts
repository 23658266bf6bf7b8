import type { Scenarios } from '../scenario';
import { approvals } from './approvals';
import { cancels } from './cancels';
import { failures } from './failures';
import { floods } from './floods';
import { generated } from './generated';
import { races } from './races';
import { renewals } from './renewals';
import { restores } from './restores';
import { signals } from './signals';
import { timers } from './timers';
import { turns } from './turns';

export const SCENARIOS: Scenarios = {
  ...turns,
  ...approvals,
  ...signals,
  ...timers,
  ...failures,
  ...cancels,
  ...restores,
  ...renewals,
  ...floods,
  ...races,
  ...generated,
};
