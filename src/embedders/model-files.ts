import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { FormicaryError, messageOf } from '../base/errors.js';

export const HUB_MODEL = 'Xenova/all-MiniLM-L6-v2';
export const MODEL_FILES = { tokenizer: 'tokenizer.json', weights: 'onnx/model_quantized.onnx' };

/** Stored vectors carry the model's name, so the name must always mean these bytes. */
const CHECKSUMS = {
  [MODEL_FILES.tokenizer]: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  [MODEL_FILES.weights]: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
};

/** The model's folder in the user's cache. Once the files are there, the hub is never asked again. */
export async function downloadModel(env = process.env): Promise<string> {
  const folder = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'formicary', HUB_MODEL);

  for (const name of Object.values(MODEL_FILES)) {
    const file = join(folder, name);
    if (existsSync(file)) continue;

    const partial = `${file}.${process.pid}.partial`;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(partial, await download(name, env.HF_ENDPOINT || 'https://huggingface.co'));
    await rename(partial, file);
  }
  return folder;
}

async function download(path: string, hub: string): Promise<Uint8Array> {
  try {
    const response = await fetch(`${hub}/${HUB_MODEL}/resolve/main/${path}`);
    if (!response.ok) throw new Error(`the hub answered ${response.status}`);

    const bytes = new Uint8Array(await response.arrayBuffer());
    if (sha256(bytes) !== CHECKSUMS[path]) throw new Error('it is not the file that this release expects');
    return bytes;
  } catch (error) {
    const cause = `${path} of ${HUB_MODEL} cannot be downloaded: ${messageOf(error)}.`;
    const remedy = 'Check the network, or set the embedder to a folder that holds the model.';
    throw new FormicaryError('model_missing', cause, remedy, { path });
  }
}

export function sha256(bytes: Uint8Array): string {
  return hash('sha256', bytes);
}
