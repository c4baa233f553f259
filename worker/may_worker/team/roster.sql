-- name: unschedule_others
DELETE FROM schedules WHERE kind = 'workflow' AND text || ' ' || cron NOT IN (SELECT value FROM json_each(:kept));

-- name: schedule
INSERT INTO schedules (kind, text, cron, next_at, next_local)
SELECT 'workflow', :name, :cron, :next_at, :next_local
WHERE NOT EXISTS (SELECT 1 FROM schedules WHERE kind = 'workflow' AND text = :name);

-- name: forget_keys
DELETE FROM settings WHERE name = 'keys';

-- name: unread
SELECT unread_of AS name, count(*) AS count FROM messages
WHERE unread_of IS NOT NULL AND received_at BETWEEN :since AND :until GROUP BY unread_of;

-- name: always_approved
SELECT recipient.value AS address, count(*) AS count
FROM actions, json_each(effect, '$.to') recipient
WHERE actions.id > (SELECT max(id) FROM actions) - 1000 AND created_at > :since
  AND tier = 'approve' AND chases IS NULL AND status IN ('done', 'dropped')
GROUP BY recipient.value HAVING count(*) >= :least AND min(status = 'done') LIMIT 20;
