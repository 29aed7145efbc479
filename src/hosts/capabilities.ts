import { quoteForShell } from '../base/quoting.js';
import { redact } from '../base/redaction.js';
import type { Call, CapabilityKind } from '../trails/trails.js';
import { judgeScript } from './shell-outcomes.js';

/** One finished call of a tool, as any coding host reports it. */
export interface ToolUse {
  tool: string;
  input: unknown;
  /** Read only to tell a command's own failure from a red result. It is never kept. */
  output: string;
  /** The host marked the call as an error. For a shell that is any exit code but 0. */
  failed: boolean;
  /** Where the host gives it apart from the output. */
  exitCode?: number | undefined;
}

export interface HostCall extends Call {
  kind: CapabilityKind;
}

const SHELL_TOOL = /^(bash|shell|shell_command|exec_command|run_shell_command)$/i;
const SKILL_TOOL = /^(skill|activate_skill)$/i;
const AGENT_TOOL = /^(agent|task|invoke_agent|spawn_agent)$/i;
const BUILT_IN_AGENT = /^(general-purpose|generalist|explore|explorer|plan|task|default|worker)$/i;
/** What a host accepts as the name of a skill, an agent or a tool. */
export const NAME = /^\w[\w.:-]{0,127}$/;

/**
 * Claude Code and Codex write `mcp__server__tool`, Gemini CLI `mcp_server_tool`, and Copilot `server-tool`.
 * There a tool in snake case follows the last hyphen, and any other is taken to follow the first.
 */
const MCP_SPELLINGS = [/^mcp__(.+?)__(.+)/, /^mcp_(.+?)_(.+)/, /^(.+)-([^-_]+_[^-]+)$/, /^(.+?)-(.+)/];

const EXIT_CODE = /^(?:exit code:?|process exited with code|<.* with exit code) (\d+)>?$/im;
/** What hosts put before a command's own output. */
const PREAMBLE = /^(?:Exit code \d+\n|(?:.*\n){0,5}?Output:\s)/;

/**
 * What a tool call teaches: the commands in a shell script, an MCP tool, a skill or a custom sub-agent.
 * A host's own tools for reading, searching and editing are the same in every project, and give nothing.
 */
export function callsOf(use: ToolUse): HostCall[] {
  // A model may put a secret where a command or a skill belongs. An MCP tool's name comes from its server.
  return namedCalls(use).filter(
    ({ capability, kind }) => kind === 'mcp' || redact(capability) === capability,
  );
}

function namedCalls(use: ToolUse): HostCall[] {
  const { tool, input, failed } = use;
  if (SHELL_TOOL.test(tool)) return shellCalls(use);

  const fields: Record<string, unknown> = Object(input);
  const named = (kind: CapabilityKind, name: unknown): HostCall[] =>
    typeof name === 'string' && NAME.test(name) ? [{ capability: `${kind}:${name}`, kind, ok: !failed }] : [];

  if (SKILL_TOOL.test(tool)) return named('skill', fields.skill ?? fields.name);
  if (AGENT_TOOL.test(tool)) {
    const agent = fields.subagent_type ?? fields.agent_type ?? fields.agent_name;
    return BUILT_IN_AGENT.test(String(agent)) ? [] : named('agent', agent);
  }

  const capability = mcpToolIn(tool);
  return capability ? [{ capability, kind: 'mcp', ok: !failed, args: input }] : [];
}

/** One spelling for every host, so that what one teaches serves the others. */
export function mcpToolId(server: string, tool: string): string {
  return `mcp__${server}__${tool}`.replace(/[^\w-]/g, '_');
}

function mcpToolIn(name: string): string | undefined {
  const [, server, tool] = MCP_SPELLINGS.map((spelling) => spelling.exec(name)).find(Boolean) ?? [];
  return server && tool && NAME.test(name) ? mcpToolId(server, tool) : undefined;
}

function shellCalls({ input, output, failed, exitCode }: ToolUse): HostCall[] {
  const { command, cmd }: Record<string, unknown> = Object(input);
  const given = command ?? cmd;
  const script = Array.isArray(given) ? given.map(String).map(quoteForShell).join(' ') : given;
  if (typeof script !== 'string') return [];

  const written = EXIT_CODE.exec(output)?.[1];
  const result = {
    output: output.replace(PREAMBLE, ''),
    exitCode: exitCode ?? (written ? Number(written) : failed ? 1 : undefined),
  };
  return judgeScript(script, result).map(({ name, ok }) => ({ capability: name, kind: 'tool', ok }));
}
