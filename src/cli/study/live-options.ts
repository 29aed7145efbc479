import { type Command, InvalidArgumentError, Option } from 'commander';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { Endpoint, Usage } from '../../study/live/agent.js';
import { address } from '../../system/setting-types.js';
import { numberIn } from '../command.js';

export interface LiveOptions {
  live?: string;
  api: Endpoint['model']['api'];
  url?: string;
  keyEnv?: string;
  prices?: Usage;
  maxUsd?: number;
  recording: string;
}

export function withLiveOptions(command: Command): Command {
  return command
    .optionsGroup('Live run:')
    .option('--live <model>', 'put the tasks to this model, with hints and without')
    .addOption(
      new Option('--api <api>', "the endpoint's protocol").choices(['openai', 'anthropic']).default('openai'),
    )
    .option('--url <address>', "the endpoint; the provider's own by default")
    .option('--key-env <name>', 'the environment variable that holds the key; without it, --url gets none')
    .option('--prices <in,cached,out>', 'dollars per million tokens', readPrices)
    .option('--max-usd <dollars>', 'the most that this run may spend', numberIn(0))
    .option('--recording <file>', 'where responses are kept, so that a rerun is free', 'responses.jsonl');
}

export function endpointOf({
  live,
  api,
  url,
  keyEnv,
  prices,
  maxUsd,
  recording,
}: LiveOptions): Endpoint | undefined {
  if (live === undefined) {
    if ([url, keyEnv, prices, maxUsd].every((value) => value === undefined)) return undefined;
    throw new FormicaryError('invalid_input', 'These options are for a live run.', 'Add --live <model>.');
  }
  if (!prices || maxUsd === undefined) {
    throw new FormicaryError('invalid_input', 'A live run spends money.', 'Give --prices and --max-usd.');
  }

  const model = { api, name: live, url: validate(address.optional(), url, '--url'), keyEnv };
  return { model, usdPerMillionTokens: prices, maxUsd, recording };
}

function readPrices(text: string): Usage {
  const prices = text.split(',').map(numberIn(0));
  if (prices.length !== 3) throw new InvalidArgumentError('Give three prices, such as 3,0.3,15.');

  const [input, cached, output] = prices as [number, number, number];
  return { input, cached, output };
}
