// After changing a route, run `npx vitest run test/server/reference -u`.
import { expect, test } from 'vitest';
import { z } from 'zod';
import { API_PATH } from '../../src/server/api/path.js';
import { routes } from '../../src/server/api/routes.js';
import { TOOLS } from '../../src/server/mcp.js';
import { CODES_BY_STATUS } from '../../src/server/refusals.js';

const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

function typeOf({ type, items, anyOf, enum: choices, const: only }) {
  if (choices || only !== undefined) return (choices ?? [only]).map(code).join(', ');
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' or ');
  return type === 'array' && items ? `list of ${typeOf(items)}` : (type ?? 'any');
}

function sectionOf([name, { method, path, role, summary, details, input }]) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const need = (field, { default: fallback }) => {
    if (required.includes(field)) return 'required';
    return fallback === undefined ? '' : code(JSON.stringify(fallback));
  };
  const rows = Object.entries(properties).map(([field, schema]) => [
    code(field),
    typeOf(schema),
    need(field, schema),
    schema.description ?? '',
  ]);

  return [
    `### ${name}`,
    `${code(`${method} ${path}`)}, for the ${role} role. ${summary}.`,
    details,
    rows.length > 0 && table(['Field', 'Type', 'Default', 'Meaning'], rows),
  ]
    .filter(Boolean)
    .join('\n\n');
}

test('the reference lists every route, field, error and tool', async () => {
  const index = Object.entries(routes).map(([name, { method, path, role }]) => [
    `[${name}](#${name.toLowerCase()})`,
    code(`${method} ${path}`),
    role,
  ]);
  const errors = [
    ...CODES_BY_STATUS.map(([status, codes]) => [status, codes.map(code).join(', ')]),
    [409, 'Any other: what the present state does not allow, such as `stale_revision` or `wrong_state`'],
    [500, "`internal`, whose cause is in the server's log"],
  ].sort(([a], [b]) => a - b);
  const tools = Object.entries(TOOLS).map(([tool, name]) => [
    code(tool),
    `[${name}](#${name.toLowerCase()})`,
  ]);

  await expect(`# HTTP API

This page is generated from the routes of [the server](../server.md). Paths start with \`${API_PATH}\`, and a role is the least
that may call. Fields that are not in the path go in the JSON body of a POST, and otherwise in the query.
\`GET ${API_PATH}/openapi.json\` also describes every answer, in OpenAPI 3.1. Later releases may add fields to an answer.

${table(['Client method', 'Route', 'Role'], index)}

## Errors

A refusal is \`{ "error": { "code", "message", "remedy", "field" } }\`. A 429 or 503 carries \`Retry-After\`.

${table(['Status', 'Codes'], errors)}

## MCP tools

${table(['Tool', 'Takes and gives the same as'], tools)}

## Routes

${Object.entries(routes).map(sectionOf).join('\n\n')}
`).toMatchFileSnapshot('../../docs/reference/http-api.md');
});
