import { tmpdir } from 'node:os';
import { expect, test, vi } from 'vitest';
import { withRoom } from './room.js';

// Only root can mount a disk to fill, as the soak does.
const disk = vi.hoisted(() => ({ blocks: 1e6, bsize: 4096, bavail: 1e6, looks: 0 }));
vi.mock('node:fs', () => ({ statfsSync: () => Object.assign(disk, { looks: disk.looks + 1 }) }));

test("a failure is the program's own unless the disk was full at some time while it ran", async () => {
  const fail = () => Promise.reject(new Error('The agent exited with 1.'));
  await expect(withRoom(tmpdir(), fail)).rejects.toThrow('The agent exited');

  const fillForAMoment = async () => {
    Object.assign(disk, { bavail: 0, looks: 0 });
    await expect.poll(() => disk.looks, { timeout: 30_000 }).toBeGreaterThan(0);
    disk.bavail = 1e6;
  };
  await expect(withRoom(tmpdir(), () => fillForAMoment().then(fail))).rejects.toMatchObject({
    code: 'disk_full',
  });
  expect(await withRoom(tmpdir(), () => fillForAMoment().then(() => 'paid for'))).toBe('paid for');
});
