import { z } from 'zod';

const hasNoLogin = (url: string) => !/^[^/]*\/\/[^/]*@/.test(url);

export const address = z
  .url({ protocol: /^https?$/, error: 'Give an address that starts with http:// or https://' })
  .refine(hasNoLogin, 'Keep the login out of the address, and name a variable that holds a token');

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, such as MY_KEY, and not its value');

/** YAML reads a bare `5` as a number, and a bare `{prompt}` as keys. */
export const word = z
  .union([z.string(), z.number(), z.boolean(), z.object({}).refine(() => false, 'Put "{prompt}" in quotes')])
  .meta({ title: 'word' })
  .pipe(z.coerce.string());

export const commandLine = z.array(word).min(1);
