import { quoteForShell } from '../base/quoting.js';
import { redact } from '../base/redaction.js';
import type { Call, CapabilityKind } from '../trails/trails.js';
import { judgeScript, type ShellResult } from './shell/outcomes.js';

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
 * What a tool call used: the commands in a shell script, an MCP tool, a skill or a custom sub-agent.
 * A host's own tools for reading, searching and editing are the same in every project, and give nothing.
 */
export function callsOf(use: ToolUse): HostCall[] {
  // A model may put a secret where a command or a skill belongs. An MCP tool's name comes from its server.
  return namedCalls(use).filter(
    ({ capability, kind }) => kind === 'mcp' || redact(capability) === capability,
  );
}

/** The council keeps a call's id and not its kind, but a host's ids begin with theirs. */
export function kindOf(id: string): CapabilityKind {
  if (id.startsWith('mcp__')) return 'mcp';
  if (id.startsWith('skill:')) return 'skill';
  return id.startsWith('agent:') ? 'agent' : 'tool';
}

/**
 * Whether it can be a step of a route. A shell command gets lessons instead: routes of commands were mostly
 * `git add → git commit`, or another task's scratch script.
 */
export function isRouteStep({ capability }: Pick<Call, 'capability'>): boolean {
  return kindOf(capability) !== 'tool';
}

function namedCalls(use: ToolUse): HostCall[] {
  const { tool, input, failed } = use;
  const shell = shellCallIn(use);
  if (shell) return commandsIn(shell.script, shell);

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

/** The script of a call to a shell, with what came of it. `folder` is relative to the session's. */
export function shellCallIn(use: ToolUse): (ShellResult & { script: string; folder: string }) | undefined {
  const { tool, input, output, failed, exitCode } = use;
  if (!SHELL_TOOL.test(tool)) return undefined;

  const { cmd, command = cmd, dir_path, workdir = dir_path }: Record<string, unknown> = Object(input);
  const script = Array.isArray(command) ? command.map(String).map(quoteForShell).join(' ') : command;
  if (typeof script !== 'string') return undefined;

  const written = EXIT_CODE.exec(output)?.[1];
  return {
    script,
    folder: typeof workdir === 'string' ? workdir : '.',
    output: output.replace(PREAMBLE, ''),
    exitCode: exitCode ?? (written ? Number(written) : failed ? 1 : undefined),
  };
}

/** The success of `ls` or `cat` says nothing, and a missing path is no failure of the command. */
function commandsIn(script: string, result: ShellResult): HostCall[] {
  return judgeScript(script, result).flatMap(({ name, isGeneric, fault }) => {
    const ok = !fault || fault.cause === 'no-path';
    return ok && isGeneric ? [] : [{ capability: name, kind: 'tool', ok }];
  });
}
