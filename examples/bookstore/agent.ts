import { createBookstore } from './bookstore';
import { Shop, SHOP_FILE } from './shop';
import { claudeOrStandIn } from './stand-in';

export default createBookstore(new Shop(SHOP_FILE), claudeOrStandIn());
