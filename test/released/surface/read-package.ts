import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { entryPointsOf, type Project } from '../support/install';
import { pathOf, type Surface } from './surface';

async function printedJson({ folder }: Project, args: string[]) {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, env: {} });
  return JSON.parse(stdout);
}

/** The values that each entry point exports. */
export async function readExports(build: string, project: Project): Promise<Surface> {
  const surface: Surface = {};
  for (const entry of entryPointsOf(build)) {
    const script = `JSON.stringify(Object.entries(require('${entry}')).map(([name, value]) => [name, typeof value]))`;
    for (const [name, type] of await printedJson(project, ['--print', script])) {
      surface[pathOf(`export ${entry}`, name)] = { type, isOutput: true };
    }
  }
  return surface;
}

export async function readCommands(project: Project): Promise<Surface> {
  const surface: Surface = {};
  addCommand(
    surface,
    'command',
    await printedJson(project, ['-r', join(__dirname, 'print-commands.cjs'), project.cli]),
  );
  return surface;
}

function addCommand(surface: Surface, parent: string, { names, args, options, commands }) {
  for (const path of names.map((name) => `${parent} ${name}`)) {
    surface[path] = {};
    for (const [index, { required, argChoices, defaultValue }] of args.entries()) {
      surface[pathOf(path, `argument ${index + 1}`)] = { required, choices: argChoices, default: defaultValue };
    }
    for (const option of options) {
      const terms = {
        type: typeOfOption(option),
        required: option.mandatory,
        choices: option.argChoices,
        default: option.defaultValue,
      };
      for (const flag of [option.long, option.short].filter(Boolean)) surface[pathOf(path, flag)] = terms;
    }
    for (const command of commands) addCommand(surface, path, command);
  }
}

function typeOfOption({ variadic, required, optional }) {
  if (variadic) return 'a list';
  return required || optional ? 'a value' : 'a switch';
}
