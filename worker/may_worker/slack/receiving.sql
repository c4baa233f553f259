-- name: is_mays
SELECT 1 FROM threads WHERE name = :thread UNION ALL SELECT 1 FROM deliveries WHERE sent_id = :root;
