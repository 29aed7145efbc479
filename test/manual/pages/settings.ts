import { code, page, prose, table } from './markdown.js';

const INTRODUCTION = `Settings live in \`formicary.yaml\`, in the nearest folder upwards that has one or is a git checkout. \`formicary init\`
writes one, and [\`formicary.schema.json\`](../../formicary.schema.json) gives an editor every key. A mistake is reported with its
file, line and remedy. The file holds no secrets: keys that end in \`Env\` name the environment variables that do.

\`--config <file>\` uses another file. Paths and programs in it are relative to its own folder, and the data stays with the
project that you are in.`;

const VARIABLES = {
  FORMICARY_DIR: 'Moves the data folder from `.formicary/`.',
  FORMICARY_AS: "Says who is acting, in place of git's `user.name`.",
  FORMICARY_AGENT: 'Says that an agent is acting, which is refused the commands that are for people.',
  FORMICARY_HOOK_TIMEOUT_MS: "How long a coding host's hook waits for its answer.",
  FORMICARY_DAEMON_IDLE_MS: "How long the hooks' daemon lives without an event.",
  XDG_STATE_HOME: "Moves the attempts' workspaces from `~/.local/state/`.",
  HF_ENDPOINT: 'The model hub that MiniLM comes from.',
  XDG_CACHE_HOME: 'Moves MiniLM from `~/.cache/`.',
  NO_COLOR: 'Turns colour off.',
};

const formsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];
const valuesOf = (form) =>
  typeof form.additionalProperties === 'object' ? form.additionalProperties : undefined;

function typeOf(schema) {
  if (schema.title) return schema.title;

  const names = formsOf(schema).flatMap((form) => {
    if (form.enum || 'const' in form) return (form.enum ?? [form.const]).map(code);
    if (form.type === 'array') return `(${typeOf(form.items ?? {})})[]`.replace(/^\((\w+)\)/, '$1');
    if (valuesOf(form)) return `map of ${typeOf(valuesOf(form))}`;
    return form.type ?? 'anything';
  });
  return [...new Set(names)].join(' or ');
}

/** Every key below `schema`, with its path. */
export function keysOf(schema, path = '') {
  return formsOf(schema).flatMap((form) => [
    ...Object.entries(form.properties ?? {}).flatMap(([name, child]) => {
      const key = path ? `${path}.${name}` : name;
      const description = child.description ?? formsOf(child).find((each) => each.description)?.description;
      const below = keysOf(child, key);

      return [{ key, schema: child, description, isGroup: below.length > 0 }, ...below];
    }),
    ...(form.items ? keysOf(form.items, `${path}[]`) : []),
    ...(valuesOf(form) ? keysOf(valuesOf(form), `${path}.*`) : []),
  ]);
}

function row({ key, schema, description }) {
  const usual = JSON.stringify(schema.default);
  const isTelling = usual !== undefined && !usual.startsWith('{') && usual !== '[]';
  return [code(key), typeOf(schema), isTelling ? code(usual) : '', prose(description)];
}

export function settingsPage(schema) {
  const keys = keysOf(schema).filter(({ isGroup, description }) => !isGroup || description);
  const sections = Object.keys(schema.properties).map((name) => [
    `## ${name}`,
    table(
      ['Key', 'Type', 'Default', 'Meaning'],
      keys.filter(({ key }) => key.split(/[.[]/)[0] === name).map(row),
    ),
  ]);
  const variables = Object.entries(VARIABLES).map(([name, meaning]) => [code(name), meaning]);

  return page('# Settings', INTRODUCTION, sections, '## Environment', table(['Variable', 'Does'], variables));
}
