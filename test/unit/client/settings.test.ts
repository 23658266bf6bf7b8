import { resolveSettings } from '../../../client/settings';

const storeFor = (address, databaseUrl = undefined) =>
  resolveSettings({ temporal: { address }, databaseUrl }).databaseUrl;

test.each(['localhost:7233', '127.0.0.1:7233', '[::1]:7233', 'localhost', 'http://localhost:7233'])(
  "with Temporal at %s, the store is the development folder's by default",
  (address) => {
    expect(storeFor(address)).toBe('sqlite:.holdline/holdline.db');
  },
);

test.each(['temporal.invalid:7233', 'localhost.invalid:7233'])(
  'with Temporal at %s, the store must be named',
  (address) => {
    expect(() => storeFor(address)).toThrow(/Set HOLDLINE_DATABASE_URL/);
    expect(storeFor(address, 'sqlite:/data/holdline.db')).toBe('sqlite:/data/holdline.db');
  },
);
