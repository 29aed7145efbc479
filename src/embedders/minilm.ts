import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FormicaryError, messageOf } from '../base/errors.js';
import type { Embedder } from '../trails/embedder.js';
import { downloadModel, HUB_MODEL, MODEL_FILES, sha256 } from './model-files.js';

/** The model was trained on texts of up to this many tokens. */
const MAX_TOKENS = 128;

type Encode = (text: string) => Promise<Float32Array>;

/**
 * all-MiniLM-L6-v2 from the hub, or the BERT-style ONNX model in `folder`. Nothing is loaded or downloaded
 * until a text is embedded.
 */
export function miniLm(folder?: string): Embedder {
  let loading: Promise<Encode> | undefined;

  return {
    id: folder ? `onnx:${sha256(readFileSync(weightsIn(folder))).slice(0, 16)}` : HUB_MODEL,

    async embed(texts) {
      loading ??= load(folder).catch((error) => {
        loading = undefined;
        throw error;
      });
      const encode = await loading;

      // One at a time: padding wastes work, and a quantised model's output depends on the rest of its batch.
      const vectors = [];
      for (const text of texts) vectors.push(await encode(text));
      return vectors;
    },
  };
}

function weightsIn(folder: string): string {
  const weights = [MODEL_FILES.weights, 'onnx/model.onnx', 'model.onnx']
    .map((name) => join(folder, name))
    .find(existsSync);
  if (weights && existsSync(join(folder, MODEL_FILES.tokenizer))) return weights;

  const remedy = `It needs ${MODEL_FILES.tokenizer}, and ${MODEL_FILES.weights} or model.onnx.`;
  throw new FormicaryError('model_missing', `${folder} holds no embedding model.`, remedy, { folder });
}

async function load(ownFolder: string | undefined): Promise<Encode> {
  const [{ InferenceSession, Tensor, env }, { Tokenizer }] = await importRuntime();
  const folder = ownFolder ?? (await downloadModel());

  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(readFileSync(weightsIn(folder)));
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, MODEL_FILES.tokenizer), 'utf8')), {});

  return async (text) => {
    const all: number[] = tokenizer.encode(text).ids;
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
    const inputs: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };

    const feeds = session.inputNames.map((name) => {
      const values = BigInt64Array.from(inputs[name] ?? ids.map(() => 0), BigInt);
      return [name, new Tensor('int64', values, [1, ids.length])];
    });
    const [states] = Object.values(await session.run(Object.fromEntries(feeds)));
    return meanOfRows(states?.data as Float32Array, ids.length);
  };
}

async function importRuntime() {
  try {
    return await Promise.all([import('onnxruntime-web'), import('@huggingface/tokenizers')]);
  } catch (error) {
    const remedy = 'Run: npm install onnxruntime-web @huggingface/tokenizers';
    throw new FormicaryError(
      'embedder_unavailable',
      `The embedder cannot start: ${messageOf(error)}.`,
      remedy,
    );
  }
}

function meanOfRows(matrix: Float32Array, rows: number): Float32Array {
  const mean = new Float32Array(matrix.length / rows);
  matrix.forEach((value, cell) => {
    (mean[cell % mean.length] as number) += value / rows;
  });
  return mean;
}
