import { pathOf, type Surface, type Terms } from './surface';

/** The routes that the OpenAPI document leaves out. */
const UNLISTED = ['GET /', 'GET /health', 'GET /ready', 'POST /codec/encode', 'POST /codec/decode'];

/** The routes of a running `holdline serve`, with the fields of their requests and responses. */
export async function readRoutes(url: string): Promise<Surface> {
  const surface: Surface = {};
  for (const route of UNLISTED) {
    const [method, path] = route.split(' ');
    const response = await fetch(url + path, { method });
    await response.arrayBuffer();
    if (response.status !== 404) surface[`route ${route}`] = {};
  }

  const { paths } = await (await fetch(`${url}/v1/openapi.json`)).json();
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      // A caller never sees the name of a parameter in the path.
      addOperation(surface, `route ${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '{}')}`, operation);
    }
  }
  return surface;
}

function addOperation(surface: Surface, route: string, { parameters = [], requestBody, responses }) {
  const schemaIn = (body) => body?.content?.['application/json']?.schema ?? {};
  surface[route] = {};
  for (const { in: place, name, required, schema } of parameters) {
    if (place !== 'path') addSchema(surface, pathOf(route, `${place} ${name}`), schema, { required });
  }
  if (requestBody) {
    const schema = schemaIn(requestBody);
    addSchema(surface, pathOf(route, 'body'), schema, { required: schema.required?.length > 0 });
  }
  for (const [status, response] of Object.entries(responses)) {
    addSchema(surface, pathOf(route, `response ${status}`), schemaIn(response), { isOutput: true });
  }
}

function addSchema(surface: Surface, path: string, schema, terms: Terms) {
  const { isOutput } = terms;
  const bounds = {
    default: schema.default,
    least: schema.minimum ?? schema.minLength ?? schema.minItems,
    most: schema.maximum ?? schema.maxLength ?? schema.maxItems,
    pattern: schema.pattern,
  };
  surface[path] = { type: schema.type, choices: schema.enum, ...(!isOutput && bounds), ...terms };
  if (schema.items) addSchema(surface, pathOf(path, 'each'), schema.items, { isOutput });
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const isThere = schema.required?.includes(name);
    addSchema(surface, pathOf(path, name), field, isOutput ? { isOutput, guaranteed: isThere } : { required: isThere });
  }
}
