import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { paragraphs } from '../base/phrases.js';
import { API_PATH, PATH_FIELD } from './api/path.js';
import type { Route } from './api/route.js';
import { routes } from './api/routes.js';

type Schema = z.core.JSONSchema.JSONSchema;
type Components = Record<string, Schema>;

const refusal = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string().describe('The cause and the remedy.'),
      remedy: z.string().optional().describe('The end of the message, which says what to do.'),
      field: z.string().optional().describe('The field at fault, such as `subtasks.0.id`.'),
    }),
  })
  .meta({ title: 'Refusal' });

/** The table of routes as an OpenAPI 3.1 document. */
export function openApiDocument() {
  const schemas: Components = {};
  const paths: Record<string, Record<string, object>> = {};

  for (const [name, route] of Object.entries<Route>(routes)) {
    const path = API_PATH + route.path;
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(name, route, schemas) };
  }

  return {
    openapi: '3.1.0',
    info: { title: 'Formicary', version: manifest.version, description: manifest.description },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf(name: string, route: Route, components: Components): object {
  const { method, path, role, summary, output, answer } = route;
  const describe = (schema: z.ZodType) => jsonSchemaOf(schema, components);

  const { properties = {}, required = [], ...input } = describe(route.input);
  const inPath = [...path.matchAll(PATH_FIELD)].map(([, field]) => field);
  const inBody = (field: string) => method === 'POST' && !inPath.includes(field);
  const fields = Object.entries(properties);

  const parameters = fields
    .filter(([field]) => !inBody(field))
    .map(([field, schema]) => {
      return {
        name: field,
        in: inPath.includes(field) ? 'path' : 'query',
        required: required.includes(field),
        schema,
      };
    });
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([field]) => inBody(field))),
    required: required.filter(inBody),
  };
  const types = answer
    ? { file: ['application/json', 'text/csv'], events: ['text/event-stream'] }[answer]
    : undefined;

  return {
    operationId: name,
    summary,
    description: paragraphs(route.details, `Needs at least the ${role} role.`),
    security: [{ token: [role] }],
    parameters,
    requestBody:
      method === 'POST' ? { required: body.required.length > 0, content: contentOf(body) } : undefined,
    responses: {
      200: { description: 'Done.', content: contentOf(answer === 'file' ? {} : describe(output), types) },
      default: { description: 'Refused.', content: contentOf(describe(refusal)) },
    },
  };
}

function contentOf(schema: object, types = ['application/json']): object {
  return Object.fromEntries(types.map((type) => [type, { schema }]));
}

/** As input even for an answer, which leaves its objects open to the fields of later releases. */
function jsonSchemaOf(schema: z.ZodType, components: Components): Schema {
  const { $schema, ...inline } = z.toJSONSchema(schema, { io: 'input' });

  // Inner shapes are revived first, so each moves to the components with references in it already.
  return JSON.parse(JSON.stringify(inline), (key, value) => {
    if (key === 'pattern' && typeof value === 'string') return portable(value);
    if (typeof value?.title !== 'string') return value;

    components[value.title] ??= value;
    return { $ref: `#/components/schemas/${value.title}` };
  });
}

/** Tools in other languages do not know Unicode's classes by name. */
function portable(pattern: string): string {
  return pattern.replaceAll('\\P{Cc}', '[^\\x00-\\x1f\\x7f-\\x9f]');
}
