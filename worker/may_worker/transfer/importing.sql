-- name: drop_abandoned
DELETE FROM staged_rows WHERE restore < :restore OR restore > :restore;

-- name: stage
INSERT OR REPLACE INTO staged_rows (restore, table_name, part, rows) VALUES (:restore, :table, :part, :rows);

-- name: state
SELECT EXISTS (SELECT 1 FROM events WHERE key = :key) AS is_done,
  (SELECT count(*) FROM staged_rows WHERE restore = :restore) AS parts,
  EXISTS (SELECT 1 FROM devices) AS has_devices;

-- name: finish
DELETE FROM staged_rows;

-- name: record
INSERT INTO events (key, at, actor, action) VALUES (:key, :now, 'runner', 'restored');
