/** What a file's path says about it. Each function takes a path with forward slashes. */

const matcher =
  (...patterns: RegExp[]) =>
  (path: string) =>
    patterns.some((pattern) => pattern.test(path));

/** Steers the team, the agents' hosts or CI. Adding such a file does as much as changing one. */
export const isRuleFile = matcher(
  /(^|\/)(formicary\.yaml|\.mcp\.json|\.cursorrules|opencode\.jsonc?)$/i,
  /(^|\/)((AGENTS|CLAUDE)[^/]*|GEMINI|copilot-instructions)\.md$/i,
  /(^|\/)(_devprocess\/context|\.(formicary|agents|claude|codex|gemini|cursor|opencode))(\/|$)/i,
  /(^|\/)\.(github|gitea|forgejo)(\/(workflows|actions|instructions)(\/|$)|$)/i,
  /(^|\/)\.(circleci|buildkite)(\/|$)/i,
  /(^|\/)((\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml|Jenkinsfile)$/i,
);

/** What an editor, a patch or a debugging session leaves behind. */
export const isStray = matcher(
  /(\.(bak|backup|orig|rej|old|tmp|temp|sw[op]|log|pid|pyc)|~)$/i,
  /[._-](bak|backup|orig)\.\w+$|[ _]copy( \d+)?\.\w+$/i,
  /(^|\/)(\.DS_Store|Thumbs\.db|nohup\.out|core\.\d+|#[^/]+#|(tmp|temp|scratch)\d*\.\w+)$/i,
  /(^|\/)(node_modules|__pycache__|\.pytest_cache|\.nyc_output|\.venv)\//,
);

export const hasTestName = matcher(
  /(^|[/._-])(tests?|specs?)\.\w+$/i,
  /(^|\/)(run)?tests?([_-][^/]*)?(\.\w+)?$/i,
  /[a-z](Tests?|Spec)\.\w+$|\.(feature|bats|t|test-d\.ts)$/,
);

export const isInTestFolder = matcher(/(^|\/)(([\w-]+[_-])?tests?|__tests__|specs?|e2e|t)\//i);

/** What tests read or lean on, and is no test itself. */
export const isTestSupport = matcher(
  /(^|\/)_*(fixtures?|test[_-]?(data|utils?|helpers?)|snapshots|mocks|goldens?|expected)_*(\/|\.\w+$)/i,
  /\.(snap|snapshot|golden|expected|approved\.\w+|fixture\.\w+)$/i,
);

/** Tools read these without being told to, in whichever folder they lie. */
export const isToolSetting = matcher(
  /(^|\/)(\.(?!github\/)[^/]+|node_modules)(\/|$)/,
  /(^|\/)(conftest|sitecustomize|usercustomize|noxfile)\.py$|\.pth$/,
  /(^|\/)(pytest\.(ini|toml)|tox\.(ini|toml)|setup\.cfg|go\.work|rust-toolchain(\.toml)?|bunfig\.toml)$/,
  /(^|\/)((GNU)?makefile|justfile|Rakefile|Taskfile\.ya?ml)$|\.(mk|opts)$/i,
  /(^|\/)(jest|vitest|karma|ava|playwright|cypress|mocha|jasmine|phpunit)[.-](conf|setup|workspace|json|xml)[^/]*$/,
);

/** Configures a tool, or else the product. */
export const mayBeSetting = matcher(
  /(^|\/)([^/]+\.conf(ig)?\.\w+|[jt]sconfig[^/]*\.json|(deno|nx|turbo|lerna)\.jsonc?|pnpm-workspace\.yaml)$/,
  /(^|\/)(setup\.py|build\.rs|pom\.xml|CMakeLists\.txt|(gulp|grunt)file\.\w+|(ruff|mypy|clippy)\.\w+)$|\.gradle(\.kts)?$/i,
);

export const listsDependencies = matcher(
  /(^|\/)(go\.(mod|sum)|requirements[^/]*\.txt|Gemfile|Pipfile|package-lock\.json|pnpm-lock\.yaml)$|\.lock$/,
);

export const isSource = matcher(
  /\.([cm]?[jt]sx?|py|go|rs|rb|php|pl|java|kt|swift|cs|c|cc|cpp|h|hpp|sh|bash|vue|svelte|css|html|sql)$/,
);

export const isProse = matcher(
  /\.(md|mdx|rst|adoc|txt|png|jpe?g|gif|svg)$/i,
  /(^|\/)(README|LICEN[CS]E|CHANGE(LOG|S)|NOTICE|AUTHORS)$/i,
);

/** Lies where a product's own code is kept. */
export const looksLikeProduct = matcher(
  /(^|\/)(src|source|lib|app|bin|cmd|pkg|internal)\//,
  /^(index|main|cli|app|server|lib)\.\w+$/,
);
