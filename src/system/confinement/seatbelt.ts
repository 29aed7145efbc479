import { type Access, inOrder, type Rule } from './confinement.js';

/** The last line that matches holds. An application or a launchd job would run outside the sandbox. */
const PREAMBLE = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev"))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny signal)
(allow signal (target same-sandbox))`;

const LINES: Record<Access, (place: string) => string[]> = {
  write: (place) => [`(allow file-read* file-write* ${place})`],
  scratch: (place) => [`(allow file-read* file-write* ${place})`],
  read: (place) => [`(allow file-read* ${place})`, `(deny file-write* ${place})`],
  hide: (place) => [
    `(deny file-read* file-write* ${place})`,
    `(deny network-outbound (remote unix-socket ${place}))`,
  ],
};

/** The command line that runs `command` under macOS's sandbox. Paths are parameters, so none needs quoting. */
export function underSeatbelt(command: readonly string[], rules: readonly Rule[]): string[] {
  const ordered = inOrder(rules);
  const lines = ordered.flatMap(({ access }, index) => LINES[access](`(subpath (param "P${index}"))`));

  return [
    '/usr/bin/sandbox-exec',
    ...ordered.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]),
    ...['-p', [PREAMBLE, ...lines].join('\n'), '--', ...command],
  ];
}
