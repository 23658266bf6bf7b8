// Preloaded into a process. Notes each of Holdline's environment variables that it reads.
const { appendFileSync } = process.getBuiltinModule('node:fs');
const { SETTINGS_FILE } = process.env;

process.env = new Proxy(process.env, {
  get(environment, name) {
    if (String(name).startsWith('HOLDLINE_')) appendFileSync(SETTINGS_FILE, `${name}\n`);
    return environment[name];
  },
  set: (environment, name, value) => Reflect.set(environment, name, value),
});
