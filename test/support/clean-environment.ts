// No test may reach the Claude, the Slack, the Temporal or the database that the developer's shell names.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|AWS|HOLDLINE|SLACK|TEMPORAL)_(?!CLI$)/.test(name)) Reflect.deleteProperty(process.env, name);
}
