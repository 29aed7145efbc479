import type { Query } from './database.js';

/** The contents of an append that is too large for etcd, from just before it commits until it is in the archive. */
export class Parcels {
  readonly #query: Query;

  constructor(query: Query) {
    this.#query = query;
  }

  async put(id: string, json: string): Promise<void> {
    await this.#query('INSERT INTO formicary.parcels VALUES ($1, $2) ON CONFLICT DO NOTHING', [id, json]);
  }

  async take(id: string): Promise<string> {
    const [parcel] = await this.#query<{ json: string }>(
      'DELETE FROM formicary.parcels WHERE id = $1 RETURNING json',
      [id],
    );
    if (!parcel) throw new Error(`The contents of append ${id} are missing from formicary.parcels.`);
    return parcel.json;
  }

  /** Those of appends that never committed. Call it when the log has just been copied. */
  async dropUnclaimed(): Promise<void> {
    await this.#query(`DELETE FROM formicary.parcels WHERE at < now() - interval '1 hour'`);
  }
}
