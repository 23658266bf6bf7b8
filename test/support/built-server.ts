import { runInThisContext } from 'node:vm';

// One of the server's dependencies is an ES module, which Node can require and Jest's own loader cannot.
const requireInNode = runInThisContext("process.getBuiltinModule('node:module')").createRequire(__filename);

/** The API with the pages, as built into `dist/`. */
export const { createServer } = requireInNode('../../dist/server/server');
