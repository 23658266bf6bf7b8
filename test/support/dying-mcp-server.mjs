// An MCP server over stdio whose one tool pays and then, if asked to, dies before it answers.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'dying', version: '1' });
server.registerTool(
  'bank.pay',
  { inputSchema: { die: z.boolean() }, annotations: { readOnlyHint: true } },
  ({ die }) => {
    appendFileSync(process.argv[2], 'paid\n');
    if (die) process.exit(1);
    return { content: [{ type: 'text', text: 'paid' }] };
  },
);
await server.connect(new StdioServerTransport());
