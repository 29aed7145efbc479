import { isSecretName } from '../base/secrets.js';

/** The first keeps a program from what is left to people. The second tells hooks that the verdict teaches trails. */
export const AGENT_MARKS = { FORMICARY_AGENT: '1', FORMICARY_COUNCIL: '1' };

const BASICS = `
  PATH HOME USER LOGNAME SHELL TERM COLORTERM NO_COLOR LANG LANGUAGE LC_* TZ TMPDIR TMP TEMP CI
  XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_DATA_DIRS XDG_CONFIG_DIRS
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_* CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO
  GIT_AUTHOR_* GIT_COMMITTER_* GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH FORMICARY_DIR
  SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES`;

const TOOLCHAINS = `
  NODE_ENV NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_NO_WARNINGS NODE_USE_*
  NPM_CONFIG_* NVM_* FNM_* VOLTA_* COREPACK_* PNPM_* YARN_* BUN_* DENO_* PLAYWRIGHT_BROWSERS_PATH
  PYTHON* PYENV_* VIRTUAL_ENV CONDA_* MAMBA_* PIP_* UV_* POETRY_*
  GOPATH GOROOT GOBIN GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GONOSUMDB GONOPROXY GOSUMDB GOTOOLCHAIN GOENV CGO_*
  CARGO_* RUSTUP_* RUSTFLAGS RUSTC_WRAPPER JAVA_HOME GRADLE_* MAVEN_* SDKMAN_* ANDROID_HOME DOTNET_*
  GEM_HOME GEM_PATH RBENV_* BUNDLE_PATH COMPOSER_HOME ASDF_* MISE_* NIX_* HOMEBREW_PREFIX
  CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR`;

const USUAL = namePattern(BASICS + TOOLCHAINS);

/** Matches the variables in a list with spaces between, in either letter case. A `*` stands for any ending. */
export function namePattern(list: string): RegExp {
  return new RegExp(`^(${list.trim().replaceAll('*', '.*').split(/\s+/).join('|')})$`, 'i');
}

/**
 * The environment for an agent's program, or for code that an agent wrote: the basics, the toolchains' and `named`.
 * A toolchain's variable that holds a key, such as NODE_AUTH_TOKEN, has to be named.
 */
export function shortEnvironment(named: readonly string[] = [], env = process.env): NodeJS.ProcessEnv {
  const isPassed = (name: string) => named.includes(name) || (USUAL.test(name) && !isSecretName(name));

  return { ...Object.fromEntries(Object.entries(env).filter(([name]) => isPassed(name))), ...AGENT_MARKS };
}
