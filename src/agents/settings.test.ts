import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../test/support/folders.js';
import { readYamlFile } from '../system/yaml-file.js';
import { agentSettingsSchema } from './settings.js';

function read(...lines) {
  const text = ['agents:', '  - id: one', ...lines.map((line) => `    ${line}`)].join('\n');
  const file = join(temporaryFolder({ 'formicary.yaml': text }), 'formicary.yaml');
  return readYamlFile(file, z.object({ agents: z.array(agentSettingsSchema) })).agents[0];
}

test('numbers in a command line are arguments', () => {
  expect(read('command: [coder, --max-turns, 5]').command).toEqual(['coder', '--max-turns', '5']);
});

test('an argument keeps its spelling', () => {
  const words = ['coder', '3.10', '007', '1e3', 'True'];

  expect(read(`command: [${words.join(', ')}]`).command).toEqual(words);
});

test.each([
  [['skills: [a]'], /:2: .*with a2a, acp, command or model/],
  [['a2a: http://localhost:1', 'command: [a]'], /:4: .*has a2a already/],
  [['a2a: localhost:4000'], /:3: .*starts with http/],
  [['a2a: http://me:secret@localhost'], /:3: .*Keep the login out/],
  [['comand: [a]'], /:3: .*Did you mean "command"/],
  [['command: coder -p'], /:3: .*Give a list/],
  [['command: [coder, {prompt}]'], /:3: .*"\{prompt\}" in quotes/],
  [['command:', '  run: [a]', '  reveiw: true'], /:5: .*Did you mean "review"/],
  [['model: { api: gemini, name: a }'], /:3: .*Use openai, openai-responses or anthropic/],
  [['model: { api: openai, name: a, keyEnv: sk-123 }'], /:3: .*name of an environment variable/],
  [['model: { api: openai, name: a, mcpServers: { files: {} } }'], /:3: .*either command or url/],
])('the mistake in %j is told with its line and remedy', (lines, message) => {
  expect(() => read(...lines)).toThrow(message);
});

test.each(['input', 'output'])('the settings convert to a JSON Schema of their %s', (io) => {
  expect(Object.keys(z.toJSONSchema(agentSettingsSchema, { io }).properties)).toContain('model');
});
