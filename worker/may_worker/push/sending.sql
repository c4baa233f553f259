-- name: unreached
SELECT push_subscriptions.*, name, (
  SELECT count(*) FROM asks WHERE answer IS NULL AND kind != 'follow_up' AND snoozed_until IS NULL
) AS needs_you
FROM push_subscriptions JOIN devices ON devices.id = device_id
WHERE device_id NOT IN (SELECT value FROM json_each(:reached))
ORDER BY subscribed_at DESC LIMIT :limit;

-- name: drop
DELETE FROM push_subscriptions WHERE endpoint = :endpoint;

-- name: note_result
UPDATE push_subscriptions SET error = :error, reached_at = iif(:error IS NULL, :now, reached_at)
WHERE endpoint = :endpoint;

-- name: note_reached
UPDATE deliveries SET reached = :reached WHERE id = :id;
