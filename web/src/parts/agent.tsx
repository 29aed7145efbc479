import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

/** Far apart, and clear of the red and green that carry verdicts. */
const HUES = [255, 335, 195, 70, 295, 115, 35, 225];

/** The agents in the order of the settings, which gives each its colour in every view. */
export const Roster = createContext<readonly { id: string; skills: string[] }[]>([]);

export function useTint(): (agent: string) => Record<string, number> {
  const roster = useContext(Roster);

  return (agent) => {
    const seat = roster.findIndex(({ id }) => id === agent);
    const place = seat >= 0 ? seat : [...agent].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
    return { '--hue': HUES[place % HUES.length] ?? 0 };
  };
}

export function initials(name: string): string {
  const [first = name, second] = name.split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const letters = second ? [[...first][0], [...second][0]] : [...first].slice(0, 2);
  return letters.join('').toUpperCase();
}

export function AgentName({ id }: { id: string }) {
  const tint = useTint();

  return (
    <span class="agent tinted" style={tint(id)}>
      <span class="avatar" aria-hidden="true" data-initials={initials(id)} />
      {id}
    </span>
  );
}
