-- name: checks
SELECT *, coalesce(read_at, 0) < coalesce((SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'round_at'), 1)
  AS is_awaited
FROM checks ORDER BY id;

-- name: history
SELECT * FROM check_history WHERE check_id = :id AND last_at >= :since ORDER BY first_at DESC LIMIT 1000;

-- name: spells
SELECT check_id, first_at, last_at, status FROM check_history WHERE last_at >= :since ORDER BY last_at DESC LIMIT 5000;
