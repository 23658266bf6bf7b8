// Preloaded into the CLI. Prints its commands as JSON instead of running one, since --help hides what is required.
const { createRequire } = process.getBuiltinModule('node:module');
const { Command } = createRequire(process.argv[1])('commander');

const describe = (command) => ({
  names: [command.name(), ...command.aliases()],
  args: command.registeredArguments,
  options: command.options,
  commands: command.commands.map(describe),
});

Command.prototype.parseAsync = async function () {
  console.log(JSON.stringify(describe(this)));
};
