// A GGUF model on the CPU, decoded greedily, with the two things that make a study on one core affordable: a cache
// of prompt prefixes, and drafts that are checked several tokens at a time.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';

const CONTEXT_TOKENS = 3072;
/** The kernels work on four tokens at once, so three drafted ones are checked along with the known one. */
const DRAFT_TOKENS = 3;
const MATCH_TOKENS = { least: 3, most: 6 };

/** `runtime` is a folder in which node-llama-cpp is installed, and `cache` one for the states of prefixes. */
export async function openModel({ file, runtime, cache, threads }) {
  const { getLlama } = await import(createRequire(resolve(runtime, 'index.js')).resolve('node-llama-cpp'));
  const llama = await getLlama({ gpu: false, build: 'never', maxThreads: threads });
  const model = await llama.loadModel({ modelPath: file });
  const context = await model.createContext({ contextSize: CONTEXT_TOKENS, threads, flashAttention: false });
  const sequence = context.getSequence();
  const drafter = createDrafter();

  mkdirSync(cache, { recursive: true });
  const heads = readdirSync(cache)
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(cache, name), 'utf8')));

  const keepFirst = (start) => sequence.eraseContextTokenRanges([{ start, end: sequence.nextTokenIndex }]);

  /** Leaves `head` in the context, and returns how much of it had been computed before. */
  async function restore(head) {
    const [nearest] = heads.toSorted((a, b) => sharedLength(b.tokens, head) - sharedLength(a.tokens, head));
    const known = sharedLength(nearest?.tokens ?? [], head);

    if (sharedLength(sequence.contextTokens, head) < known) {
      await sequence.clearHistory();
      await sequence.loadStateFromFile(join(cache, nearest.name), { acceptRisk: true });
    }
    await keepFirst(known);
    if (known === head.length) return known;

    const saved = { name: hash('sha256', head.join()), tokens: head };
    await sequence.evaluateWithoutGeneratingNewTokens(head.slice(known));
    await sequence.saveStateToFile(join(cache, saved.name));
    writeFileSync(join(cache, `${saved.name}.json`), JSON.stringify(saved));
    heads.push(saved);
    return known;
  }

  /** The model's next tokens. A drafted token is kept only where the model would have written it. */
  async function advance(unread) {
    const draft = drafter.draft([...sequence.contextTokens, ...unread]);
    const asked = [unread.at(-1), ...draft].map((token) => [token, { generateNext: { token: true } }]);
    const outputs = await sequence.controlledEvaluate([...unread.slice(0, -1), ...asked]);

    const written = outputs.slice(-asked.length).map(({ next }) => next.token);
    const agreed = sharedLength(written, draft);
    await keepFirst(sequence.nextTokenIndex - draft.length + agreed);
    return written.slice(0, agreed + 1);
  }

  return {
    /**
     * Continues `head + rest`. Counted as cached are the part of the head that an earlier head shares, and the
     * earlier turns of the same conversation. Another conversation's task never is, so no arm warms another's cache.
     */
    async complete({ head, rest, isFollowUp, maxTokens, isOver }) {
      const headTokens = model.tokenize(head, true);
      const prompt = [...headTokens, ...model.tokenize(rest, true)];
      const held = Math.min(sharedLength(sequence.contextTokens, prompt), prompt.length - 1);

      let cached = isFollowUp ? held : headTokens.length;
      if (held >= headTokens.length) await keepFirst(held);
      else cached = await restore(headTokens);

      const reply = [];
      let stop;
      let unread = prompt.slice(sequence.nextTokenIndex);

      while (!stop) {
        for (const token of await advance(unread)) {
          reply.push(token);
          if (model.isEogToken(token) || isOver(model.detokenize(reply, true))) stop = 'stop';
          else if (reply.length >= maxTokens) stop = 'length';
          if (stop) break;
        }
        unread = reply.slice(-1);
      }

      drafter.remember([...prompt.slice(-MATCH_TOKENS.most), ...reply]);
      const said = reply.filter((token) => !model.isEogToken(token));
      return { text: model.detokenize(said, true), stop, input: prompt.length, cached, output: reply.length };
    },
  };
}

/** Guesses that the text goes on as it did after the longest match, in this conversation or in an earlier reply. */
function createDrafter() {
  const replies = [];

  function guess(tokens) {
    let best = { length: MATCH_TOKENS.least, token: undefined };

    for (const source of [...replies, tokens]) {
      for (let place = 1; place < source.length; place++) {
        let length = 0;
        while (
          length < Math.min(place, MATCH_TOKENS.most) &&
          source[place - 1 - length] === tokens.at(-1 - length)
        )
          length++;
        if (length >= best.length) best = { length, token: source[place] };
      }
    }
    return best.token;
  }

  return {
    remember: (reply) => replies.push(reply),
    draft(tokens) {
      const longer = [...tokens];
      for (let count = 0; count < DRAFT_TOKENS; count++) longer.push(guess(longer));
      return longer.includes(undefined) ? [] : longer.slice(tokens.length);
    },
  };
}

function sharedLength(a, b) {
  const place = a.findIndex((token, index) => token !== b[index]);
  return place < 0 ? a.length : place;
}
