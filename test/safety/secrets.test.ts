import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { launchOptions, reservedKeys, whoPays } from '../../src/agents/launch.js';
import { Secrets } from '../../src/base/secrets.js';
import { checkout } from '../support/command.js';
import { machine } from './machine.js';

const secretsOf = async (files, rest = {}) => {
  const { open } = machine({ ignored: files, ...rest });
  return (await open({ work: { copy: [...new Set(Object.keys(files).map((path) => path.split('/')[0]))] } }))
    .secrets;
};

describe('the secrets of a copied file', () => {
  test.each([
    ['.env', 'SMTP_PASS=Tr0ub4dor-horse\n', 'Tr0ub4dor-horse'],
    ['.env', '\uFEFFexport stripe_key = "fakeLiveKeyAbc" # live\r\n\r\n', 'fakeLiveKeyAbc'],
    ['.env', "# API_TOKEN='an older one'\n", 'an older one'],
    ['.env', 'DB_PASSWORD=hunter2hunter2 # ask first\r\n', 'hunter2hunter2'],
    ['.env', 'SENTRY=https://abcdefabcdef@sentry.invalid/1', 'abcdefabcdef'],
    ['.env', 'DATABASE_URL=postgres://app:correct-horse@localhost/app', 'correct-horse'],
    ['.env', 'SIGNING=a1b2c3d4e5f6', 'a1b2c3d4e5f6'],
    ['config/local.json', '{"db":{"host":"localhost","password":"correct-horse"},"port":1}', 'correct-horse'],
    ['secrets.yml', 'production:\n  apiKey: correct-horse\n', 'correct-horse'],
    ['.npmrc', '//registry.example.test/:_authToken=correct-horse\n', 'correct-horse'],
    ['master.key', '0123456789abcdef0123\n', '0123456789abcdef0123'],
  ])('are found in %s: %j', async (file, text, value) => {
    const secrets = await secretsOf({ [file]: text });

    expect(secrets.mask(`It is ${value}.`)).toBe('It is [redacted].');
    expect(secrets.heldIn(`+const x = '${value}';`)).toEqual([expect.stringContaining(file)]);
  });

  test('include each line of a private key', async () => {
    const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

    expect((await secretsOf({ 'deploy.pem': key })).heldIn(key.split('\n')[1])).toEqual(['deploy.pem']);
    expect(new Secrets([]).mask(`Use\n${key}and ${JSON.stringify(key)}`)).toBe(
      'Use\n[redacted]\nand "[redacted]\\n"',
    );
  });

  test('are masked, and hold up no change, where they may be plain settings', async () => {
    const secrets = await secretsOf({ '.env': 'MODEL=large-model-4-5\nDB_PASSWORD=password' });
    const text = "const { model = 'large-model-4-5', password } = settings;";

    expect(secrets.mask(text)).toBe("const { model = '[redacted]', password } = settings;");
    expect(secrets.heldIn(text)).toEqual([]);
  });

  test('leave out plain settings, and what the repository holds already', async () => {
    const plain =
      'NODE_ENV=development\nAPI_URL=http://localhost:3000\nKEY_FILE=/etc/app/key\nAUTH_ENABLED=false\nDB_PASSWORD=postgres';
    const commit = '9f8e7d6c5b4a39281706f5e4d3c2b1a098765432';
    const secrets = await secretsOf(
      { '.env': plain },
      {
        committed: { 'compose.yaml': 'image: postgres' },
        env: { GITHUB_SHA: commit, PWD: '/home/first/app' },
      },
    );

    const text = `${plain} ${commit} /home/first/app`;
    expect([secrets.mask(text), secrets.heldIn(text)]).toEqual([text, []]);
  });
});

describe('masking', () => {
  test('finds a value as it is, in JSON, in an address and in base64', () => {
    const value = fc.stringMatching(/^[!-~]{16,40}$/);

    fc.assert(
      fc.property(value, fc.string(), (secret, before) => {
        const secrets = new Secrets([{ name: 'KEY', value: secret }]);
        const forms = [
          secret,
          JSON.stringify(secret),
          encodeURIComponent(secret),
          btoa(`${before}${secret}\n`),
        ];

        for (const form of forms) expect(secrets.heldIn(form)).toEqual(['KEY']);
        expect(secrets.maskAll({ [secret]: [before + secret, 1] })).toEqual({
          '[redacted]': [expect.not.stringContaining(secret), 1],
        });
      }),
    );
  });

  test.each([`ghp_${'aB3'.repeat(12)}`, `sk-ant-api03-${'x_Y9'.repeat(10)}`, `AKIA${'AB12'.repeat(4)}`])(
    'finds the unknown key %s by its form',
    (key) => expect(new Secrets([]).mask(`KEY=${key} was refused`)).toBe('KEY=[redacted] was refused'),
  );

  test("leaves this project's own source and lock file as they are", () => {
    const listed = execFileSync(
      'git',
      ['ls-files', 'src', 'package-lock.json', ':!*.test.ts', ':!*.fixture.ts'],
      { cwd: checkout },
    );
    const { mask } = new Secrets([]);
    const isChanged = (file) =>
      mask(readFileSync(`${checkout}/${file}`, 'utf8')).includes('[redacted]') !==
      readFileSync(`${checkout}/${file}`, 'utf8').includes('[redacted]');

    expect(String(listed).trim().split('\n').filter(isChanged)).toEqual([]);
  });
});

describe("an agent's environment", () => {
  const env = {
    ANTHROPIC_API_KEY: 'a',
    OPENAI_API_KEY: 'b',
    GITHUB_TOKEN: 'c',
    NODE_AUTH_TOKEN: 'd',
    GOPATH: '/go',
    https_proxy: 'e',
  };
  const claude = { id: 'claude', command: { run: ['claude'], preset: 'claude-code' } };
  const model = { id: 'model', model: { api: 'anthropic', name: 'x' } };
  const subscribed = { '.claude/.credentials.json': '{"claudeAiOauth":{}}' };

  test("holds the basics, the toolchain's, and what the settings name", () => {
    const { root } = machine({ env });
    const passed = launchOptions({ id: 'aider', command: ['aider'], env: ['OPENAI_API_KEY'] }, { root }).env;

    expect(
      Object.keys(passed)
        .filter((name) => name in env)
        .sort(),
    ).toEqual(['GOPATH', 'OPENAI_API_KEY', 'https_proxy']);
    expect(passed).toMatchObject({ PATH: process.env.PATH, HOME: process.env.HOME, FORMICARY_AGENT: '1' });
  });

  test.each([
    ['has only a key', {}, [claude], 'a', /^the API key in ANTHROPIC_API_KEY$/],
    ['has a subscription too', subscribed, [claude], undefined, /^your Claude subscription .*held back/],
    ["meets another agent's key", {}, [claude, model], undefined, /ANTHROPIC_API_KEY is held back/],
    [
      'is told to use the key',
      subscribed,
      [{ ...claude, env: ['ANTHROPIC_API_KEY'] }, model],
      'a',
      /^the API key/,
    ],
  ])('says who pays where Claude Code %s', (_, home, agents, key, payer) => {
    const { root } = machine({ env, home });
    const options = { root, reserved: reservedKeys(agents) };
    const passed = launchOptions(agents[0], options).env;

    expect([passed.ANTHROPIC_API_KEY, passed.OPENAI_API_KEY]).toEqual([key, undefined]);
    expect(whoPays(agents[0], options)).toMatch(payer);
  });
});
