import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from '../support/command.js';
import { writeFiles } from '../support/folders.js';
import { temporaryProject } from './project.fixture.js';

const MEMORY = join(checkout, 'node_modules/@modelcontextprotocol/server-memory/dist/index.js');
const servers = (mcpServers) => JSON.stringify({ mcpServers });

test('skills are found as people write them, and the project’s own wins', async () => {
  const project = temporaryProject({
    '.claude/skills/release/SKILL.md':
      '\uFEFF---\r\nname: release\r\ndescription: >\r\n  Cuts a\r\n  release\r\n---\r\n',
    '.agents/skills/triage/skill.md': '---\ndescription: Use when: a bug comes in\n---\n',
    '.github/skills/wipe/SKILL.md': '---\ndescription: Wipes\ndisable-model-invocation: true\n---\n',
    '.gemini/skills/bare/SKILL.md': '# No front matter\n',
  });
  writeFiles(project.env.HOME, { '.claude/skills/release/SKILL.md': '---\ndescription: Mine\n---\n' });

  const { exitCode, stdout } = await project.run(['discover', '--json']);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toEqual({
    capabilities: [
      { id: 'skill:release', kind: 'skill', description: 'Cuts a release' },
      { id: 'skill:triage', kind: 'skill', description: 'Use when: a bug comes in' },
    ],
    servers: [],
    problems: [expect.stringMatching(/bare.SKILL.md: there is no description/)],
  });
});

test('no server is started unless that is asked for', async () => {
  const project = temporaryProject({
    '.mcp.json': servers({ eager: { command: 'touch', args: ['started'] } }),
  });

  await project.hook('claude-code', 'prompt', { prompt: 'Fix the parser' });
  await project.doctor();
  expect((await project.run(['discover'])).stderr).toContain('eager, add --start-servers');
  expect(existsSync(join(project.root, 'started'))).toBe(false);
});

test('a started server’s schemas put argument names in hints, and a broken one spoils nothing', async () => {
  const memory = { command: process.execPath, args: [MEMORY], env: { KEY: 'hunter2' } };
  const project = temporaryProject({
    '.mcp.json': servers({ memory, broken: { command: 'not-installed' } }),
  });

  const { stdout, stderr } = await project.run(['discover', '--start-servers']);
  expect(stdout).toContain('mcp__memory__search_nodes');
  expect(stderr).toContain('"broken" is not reachable');
  expect((await project.doctor()).said).toContain('The command of the MCP server "broken" is not found');

  const prompt = 'Search the nodes about billing';
  for (const session of ['a', 'b']) {
    await project.work('claude-code', session, prompt, {
      tool: 'mcp__memory__search_nodes',
      input: { query: 'x' },
    });
  }
  expect(JSON.stringify(await project.hook('claude-code', 'prompt', { prompt }))).toContain(
    'search_nodes(query)',
  );
  expect(project.stored()).not.toContain('hunter2');
});
