import { createBookstore } from './bookstore';
import { Shop } from './shop';
import { standInClient } from './stand-in';

export default createBookstore(
  new Shop('.holdline/bookstore.db'),
  process.env.ANTHROPIC_API_KEY ? undefined : standInClient,
);
