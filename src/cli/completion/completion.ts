import { Argument } from 'commander';
import { type Define, examples } from '../command.js';
import { print } from '../output.js';

/** Each script hands the words up to the cursor to `formicary --complete`, and offers files where that has no answer. */
const SCRIPTS = {
  bash: `_formicary() {
  local IFS=$'\\n'
  COMPREPLY=($("$1" --complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _formicary formicary`,

  zsh: `_formicary() {
  local -a found=(\${(f)"$(formicary --complete "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _formicary formicary`,

  fish: `function __formicary
  set -l typed (commandline -ct)
  formicary --complete (commandline -opc)[2..] "$typed" 2>/dev/null | string match '?*'
  or __fish_complete_path "$typed"
end
complete -c formicary -f -a '(__formicary)'`,
};

export const define: Define = (command) => {
  examples(
    command,
    'source <(formicary completion bash)    # in ~/.bashrc',
    'source <(formicary completion zsh)     # in ~/.zshrc, after compinit',
    'formicary completion fish | source     # in ~/.config/fish/config.fish',
  )
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));
};
