-- name: all_due
UPDATE checks SET due_at = min(due_at, :now);

-- name: claim
UPDATE checks SET due_at = :until
WHERE id = (SELECT id FROM checks WHERE due_at <= :now ORDER BY due_at, id LIMIT 1)
RETURNING *, read_at < (SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'round_at') AS is_awaited;

-- name: extend_history
INSERT INTO check_history (check_id, first_at, last_at, readings, status, detail)
VALUES (:id, :since, :now, 1, :status, :detail)
ON CONFLICT (check_id, first_at) DO UPDATE SET last_at = :now, readings = readings + 1, detail = :detail;

-- name: trim_history
DELETE FROM check_history WHERE check_id = :id AND first_at < :before AND last_at < :before;

-- name: record
UPDATE checks
SET read_at = :now, status = :status, detail = :detail, commits = :commits, status_since = :since,
  trouble_since = :trouble_since, told = :told, due_at = :due_at
WHERE id = :id;
