import { createEmulator } from 'emulate';

const { port, seed } = JSON.parse(process.argv[2]);
await createEmulator({ service: 'slack', hostname: '127.0.0.1', port, seed });
process.send('listening');
process.on('disconnect', () => process.exit());
