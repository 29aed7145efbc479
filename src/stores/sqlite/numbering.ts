// Seals cover what the council's rows hold, and not the numbers by which they are found. Each number follows
// from the rows before it, so a changed one shows.

export const MISNUMBERED_ROW = `SELECT
  EXISTS (
    SELECT 1 FROM steps AS step WHERE task_id = :taskId AND (
      seq - json_array_length(json) <>
        (SELECT coalesce(max(seq), 0) FROM steps WHERE task_id = :taskId AND seq < step.seq)
      OR position - json_array_length(json) <>
        (SELECT coalesce(max(position), 0) FROM steps WHERE position < step.position))
  ) OR EXISTS (SELECT 1 FROM seals WHERE task_id = :taskId AND place <> json ->> 'index') AS found`;
