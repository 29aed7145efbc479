import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { FormicaryError, messageOf } from '../base/errors.js';

export const HUB_MODEL = 'Xenova/all-MiniLM-L6-v2';
export const MODEL_FILES = { tokenizer: 'tokenizer.json', weights: 'onnx/model_quantized.onnx' };

/** The model's folder in the user's cache. Once the files are there, the hub is never asked again. */
export async function downloadModel(env = process.env): Promise<string> {
  const folder = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'formicary', HUB_MODEL);

  for (const name of Object.values(MODEL_FILES)) {
    const file = join(folder, name);
    if (existsSync(file)) continue;

    const partial = `${file}.${process.pid}.partial`;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(partial, await download(name, env.HF_ENDPOINT));
    await rename(partial, file);
  }
  return folder;
}

async function download(path: string, hubUrl: string | undefined): Promise<Uint8Array> {
  try {
    const { downloadFile } = await import('@huggingface/hub');
    const blob = await downloadFile({ repo: HUB_MODEL, path, hubUrl, xet: false });
    if (!blob) throw new Error('the hub does not have it');
    return new Uint8Array(await blob.arrayBuffer());
  } catch (error) {
    const cause = `${path} of ${HUB_MODEL} cannot be downloaded: ${messageOf(error)}.`;
    const remedy =
      'Install @huggingface/hub and check the network, or set the embedder to a folder that holds the model.';
    throw new FormicaryError('model_missing', cause, remedy, { path });
  }
}
