-- name: late_threads
-- One notice serves everything that waits in a thread, including what is not late yet.
SELECT thread, json_group_array(id) AS ids
FROM messages INDEXED BY messages_open
WHERE open = 1 AND late_at IS NOT NULL
GROUP BY thread HAVING min(late_at) <= :now
LIMIT :limit;

-- name: unsay_if_answered
-- The reply may have come between reading and writing.
DELETE FROM messages WHERE key = :key AND (SELECT late_at FROM messages WHERE id = :id) IS NULL;

-- name: next_due
SELECT min(late_at) AS due FROM messages WHERE open = 1;
