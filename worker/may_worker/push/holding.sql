-- name: holdable
SELECT id, message_id, title, substr(body, 1, 300) AS body, level, held FROM deliveries
WHERE status = 'pending' AND channel = 'push' AND level != 'urgent' AND not_before <= :now
ORDER BY id;

-- name: hold
UPDATE deliveries SET held = 1, not_before = :until WHERE id IN (SELECT value FROM json_each(:ids));

-- name: release
UPDATE deliveries SET held = 0 WHERE id = :id;

-- name: gathered
UPDATE deliveries SET status = 'gathered' WHERE id IN (SELECT value FROM json_each(:ids));

-- name: look_again
UPDATE deliveries SET not_before = 0 WHERE status = 'pending' AND held;
