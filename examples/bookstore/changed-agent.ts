import { createBookstore, SYSTEM } from './bookstore';
import { Shop } from './shop';
import { claudeOrStandIn, IN_FULL } from './stand-in';

/** Bookstore with one line more in its prompt, which a backtest shows to be a bad idea. */
export default createBookstore(new Shop(':memory:'), claudeOrStandIn(), `${SYSTEM}\n${IN_FULL}`);
