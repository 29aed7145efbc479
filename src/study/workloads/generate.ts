import { type Random, seededRandom, shuffled } from '../../base/random.js';
import type { RegisteredCapability } from '../../trails/inputs.js';
import type { Workload, WorkloadRun } from './workload.js';

export const CATALOGUE_SIZES = { least: 20, most: 2000 };

/** Tasks come from at most this many families, so that a larger catalogue adds only distraction. */
const BUSY_FAMILIES = 30;
const START = Date.UTC(2026, 0, 1);
const INTERVAL_MS = 4 * 3_600_000;
const KINDS = ['tool', 'mcp', 'skill'] as const;

const THINGS =
  `invoice ticket order contract report booking payment account shipment article license survey budget
  campaign receipt project lead claim quote refund lease permit recipe sensor server patient course vehicle parcel
  policy`.split(/\s+/);
const PLACES =
  `retail legal europe asia partner staff vendor trial legacy mobile school clinic hotel factory harbor
  museum airport studio farm bank city island campus`.split(/\s+/);

/** Two words for one deed: a task may use either, and each names one of two look-alike capabilities. */
const DEEDS = [
  ['cancel', 'void'],
  ['close', 'finish'],
  ['approve', 'accept'],
  ['archive', 'store'],
  ['print', 'export'],
  ['lock', 'freeze'],
];

const WORDINGS = [
  (deed: string, thing: string, number: string) => `Please ${deed} the ${thing} numbered ${number}.`,
  (deed: string, thing: string, number: string) => `Can you ${deed} ${thing} ${number}?`,
  (deed: string, thing: string, number: string) => `I need you to ${deed} ${thing} number ${number}.`,
];

export interface Recipe {
  capabilities: number;
  tasks: number;
  /** Halfway through, each working capability changes places with its decoy. */
  drift: boolean;
  seed: number;
}

/** A kind of task: look a record up, then act on it. Only experience tells the working deed from its decoy. */
interface Family {
  thing: string;
  kind: RegisteredCapability['kind'];
  /** The one that works comes first. */
  deeds: string[];
}

/** A synthetic workload whose calls carry their results, so that it can be run live as well as replayed. */
export function generateWorkload({ capabilities, tasks, drift, seed }: Recipe): Workload {
  const random = seededRandom(seed, 'workload');
  const things = [...THINGS, ...PLACES.flatMap((place) => THINGS.map((thing) => `${place} ${thing}`))];
  const families = things.slice(0, Math.ceil(capabilities / 3)).map((thing, index): Family => {
    const deeds = shuffled(DEEDS[index % DEEDS.length] as string[], seededRandom(seed, thing));
    return { thing, deeds, kind: KINDS[index % KINDS.length] as Family['kind'] };
  });
  const busy = families.slice(0, Math.min(BUSY_FAMILIES, Math.floor(capabilities / 3)));

  const catalogue = families.flatMap(capabilitiesOf).slice(0, capabilities);
  const runs = Array.from({ length: tasks }, (_, index) => {
    const hasDrifted = drift && index >= tasks / 2;
    return { ...runOf(oneOf(busy, random), hasDrifted, random), at: START + index * INTERVAL_MS };
  });
  return { catalogue: shuffled(catalogue, seededRandom(seed, 'catalogue')), runs };
}

function capabilitiesOf({ thing, kind, deeds }: Family): RegisteredCapability[] {
  const capability = (verb: string, argument: string, description: string) => {
    const inputSchema = {
      type: 'object',
      properties: { [argument]: { type: 'string' } },
      required: [argument],
    };
    return { id: idOf(verb, thing), kind, description, inputSchema };
  };

  return [
    capability('find', 'number', `Get the key of one ${thing} from its number.`),
    ...deeds.map((deed) => capability(deed, 'key', `Use a key to ${deed} one ${thing}.`)),
  ];
}

function runOf({ thing, deeds }: Family, hasDrifted: boolean, random: Random): WorkloadRun {
  const number = String(10 + Math.floor(random() * 40));
  const key = String(50 + Math.floor(random() * 50));
  const working = deeds[Number(hasDrifted)] as string;

  return {
    task: oneOf(WORDINGS, random)(oneOf(deeds, random), thing, number),
    calls: [
      { capability: idOf('find', thing), ok: true, args: { number }, result: `key ${key}` },
      { capability: idOf(working, thing), ok: true, args: { key }, result: 'done' },
    ],
    group: thing,
    synthetic: true,
  };
}

function idOf(verb: string, thing: string): string {
  return `${verb} ${thing}`.replaceAll(' ', '_');
}

function oneOf<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor(random() * items.length)] as Item;
}
