/** The capability that every agent has. */
export const GENERAL = 'general';

/** Names are told apart by neither letter case nor the space around them. */
export function nameKey(name: string): string {
  return name.trim().toLowerCase();
}

export function sameName(one: string, other: string): boolean {
  return one === other || nameKey(one) === nameKey(other);
}

export function hasSkill({ skills }: { skills: readonly string[] }, capability: string): boolean {
  return [GENERAL, ...skills].some((skill) => sameName(skill, capability));
}
