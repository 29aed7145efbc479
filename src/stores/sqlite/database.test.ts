import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/folders.js';
import { closeDatabase, openDatabase, transaction } from './database.js';

const first = 'CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES (1)';
const second = 'ALTER TABLE notes ADD COLUMN author TEXT';

test('an older format is backed up, then migrated', () => {
  const folder = temporaryFolder();
  const path = join(folder, 'a.db');
  openDatabase({ path, migrations: [first] }).close();

  const database = openDatabase({ path, migrations: [first, second] });
  const backup = readdirSync(folder).find((name) => name.endsWith('.backup'));
  const old = openDatabase({ path: join(folder, backup), migrations: [first] });

  expect(database.prepare('SELECT * FROM notes').all()).toEqual([{ text: '1', author: null }]);
  expect(old.prepare('SELECT * FROM notes').all()).toEqual([{ text: '1' }]);
});

test('a newer format is refused by name', () => {
  const path = join(temporaryFolder(), 'a.db');
  openDatabase({ path, migrations: [first, second] }).close();

  expect(() => openDatabase({ path, migrations: [first] })).toThrow(
    'has format 2, and this release reads up to 1',
  );
});

test('a file that is no store is refused with its path', () => {
  const path = join(temporaryFolder({ 'a.db': 'not a database, '.repeat(100) }), 'a.db');

  expect(() => openDatabase({ path, migrations: [first] })).toThrow(`The store ${path} is damaged`);
});

test('a copy of the file alone, taken after closing, is whole', () => {
  const path = join(temporaryFolder(), 'a.db');
  const database = openDatabase({ path, migrations: [first] });
  const insert = database.prepare('INSERT INTO notes VALUES (2)');
  insert.run();

  closeDatabase(database);
  copyFileSync(path, `${path}.copy`);

  const copy = openDatabase({ path: `${path}.copy`, migrations: [first] });
  expect(copy.prepare('SELECT * FROM notes').all()).toHaveLength(2);
});

test('a transaction that throws writes nothing', () => {
  const database = openDatabase({ path: ':memory:', migrations: [first] });
  const failing = () => {
    database.exec('DELETE FROM notes');
    throw new Error('halfway');
  };

  expect(() => transaction(database, failing)).toThrow('halfway');
  expect(database.prepare('SELECT * FROM notes').all()).toHaveLength(1);
});

test('a full disk is named, and the store goes on once there is room', () => {
  const path = join(temporaryFolder(), 'a.db');
  const database = openDatabase({ path, migrations: [first] });
  const grow = () => transaction(database, () => database.exec('INSERT INTO notes VALUES (zeroblob(99999))'));

  database.exec('PRAGMA max_page_count = 4');
  expect(grow).toThrow(`The store ${path} cannot be written: its disk is full`);

  database.exec('PRAGMA max_page_count = 1000');
  grow();
  expect(database.prepare('SELECT count(*) AS notes FROM notes').get()).toEqual({ notes: 2 });
});
