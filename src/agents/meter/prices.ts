import { calcPrice, findProvider, type ModelPrice } from '@pydantic/genai-prices';
import type { StatedPrices } from '../settings.js';
import type { Usage } from './usage.js';

export interface Prices {
  /** `related` are those of an earlier model of the same line, and `guessed` those of no model at all. */
  basis: 'stated' | 'listed' | 'related' | 'guessed';
  /** Dollars for a million tokens of each kind. Some models charge more once the prompt is long. */
  at(promptTokens: number): Usage;
}

/** About what the providers ask for their large models, so that an unknown one is seldom counted too low. */
const GUESS: Usage = { input: 5, cacheRead: 0.5, cacheWrite: 6.25, output: 25 };
/** What providers add to the input price where they charge for keeping a prompt. */
const CACHE_WRITE_FACTOR = 1.25;

export interface PriceSource {
  stated?: StatedPrices | undefined;
  /** The endpoint, since a reseller has prices of its own. */
  url?: string | undefined;
}

export function pricesOf(model: string | undefined, { stated, url }: PriceSource = {}): Prices {
  if (stated) {
    const { input, cachedInput = input, output } = stated;
    const rates = { input, cacheRead: cachedInput, cacheWrite: input * CACHE_WRITE_FACTOR, output };
    return { basis: 'stated', at: () => rates };
  }

  // Gateways put the provider before the name: anthropic/claude-sonnet-5.
  const name = model?.toLowerCase().split('/').at(-1) ?? '';
  const listed = (url && model && listedPrice(model, url)) || listedPrice(name);
  if (listed) return { basis: 'listed', at: (tokens) => ratesIn(listed, tokens) };

  const related = listedPrice(latestOfLine(name));
  if (related) return { basis: 'related', at: (tokens) => ratesIn(related, tokens) };

  return { basis: 'guessed', at: () => GUESS };
}

export function usdOf(usage: Usage, rates: Usage): number {
  const { input, cacheRead, cacheWrite, output } = usage;
  const prompt = input * rates.input + cacheRead * rates.cacheRead + cacheWrite * rates.cacheWrite;
  return (prompt + output * rates.output) / 1e6;
}

function listedPrice(name: string | undefined, providerApiUrl?: string): ModelPrice | undefined {
  return name ? calcPrice({}, name, { providerApiUrl })?.model_price : undefined;
}

/** The table lags behind new models. Names that differ only in their version are one line. */
function latestOfLine(name: string): string | undefined {
  const lineOf = (id: string) => id.replace(/[-.]?\d+|-(preview|latest)/g, '');

  return findProvider({ modelId: name })
    ?.models.map(({ id }) => id)
    .filter((id) => lineOf(id) === lineOf(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
}

function ratesIn(prices: ModelPrice, promptTokens: number): Usage {
  const rate = (key: string) => {
    const price = prices[key];
    if (typeof price !== 'object') return price;
    return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
  };
  const input = rate('input_mtok') ?? 0;

  return {
    input,
    cacheRead: rate('cache_read_mtok') ?? input,
    cacheWrite: rate('cache_write_mtok') ?? input,
    output: rate('output_mtok') ?? 0,
  };
}
