import { createHmac } from 'node:crypto';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { BACKLOG, patiently, served } from './served.js';

const server = { slack: { signingSecretEnv: 'SLACK_SECRET' } };

function command({ send }, text, { secret = 'hush', ageSeconds = 0 } = {}) {
  const body = new URLSearchParams({ command: '/idea', user_name: 'mia', text }).toString();
  const timestamp = String(Math.floor(Date.now() / 1000) - ageSeconds);
  const signature = createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex');

  return send('/slack/commands', {
    as: 'nobody',
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${signature}`,
    },
  });
}

describe('a Slack slash command', () => {
  beforeEach(() => void vi.stubEnv('SLACK_SECRET', 'hush'));

  it('posts an idea as its sender, and answers in text that pings nobody', async () => {
    const running = await served({ server, files: BACKLOG });
    const text = 'Tell &lt;!channel&gt; about new meter readings';

    await command(running, text);
    await vi.waitFor(async () => {
      const { ideas } = await running.viewer.ideas();
      expect(ideas).toMatchObject([{ by: 'mia (Slack)', text: 'Tell <!channel> about new meter readings' }]);
    }, patiently);

    await vi.waitFor(async () => {
      const answer = await (await command(running, text)).json();
      expect(answer.text).toContain(`repeat IDEA-001 (open): ${text}`);
    }, patiently);
  });

  it('is refused with a wrong or an old signature', async () => {
    const running = await served({ server, files: BACKLOG });

    expect((await command(running, 'x', { secret: 'guess' })).status).toBe(401);
    expect((await command(running, 'x', { ageSeconds: 400 })).status).toBe(401);
    expect((await running.viewer.ideas()).ideas).toEqual([]);
  });

  it('says how it is used when it comes empty', async () => {
    const answer = await command(await served({ server }), ' ');
    expect((await answer.json()).text).toMatch(/^Say what the idea is: \/idea/);
  });

  it('keeps the server from starting while its secret is not set', async () => {
    vi.stubEnv('SLACK_SECRET', '');
    await expect(served({ server })).rejects.toThrow('SLACK_SECRET is not set.');
  });
});
