-- name: devices
SELECT device_id, name, reached_at, error FROM push_subscriptions JOIN devices ON devices.id = device_id;

-- name: unsubscribe_others
-- A browser that was paired again keeps its endpoint, and one that was reset gets a new one.
DELETE FROM push_subscriptions WHERE (device_id = :device_id) != (endpoint = :endpoint);

-- name: subscribe
INSERT INTO push_subscriptions (device_id, endpoint, p256dh, auth, app_url, contact, subscribed_at)
VALUES (:device_id, :endpoint, :p256dh, :auth, :app_url, :contact, :now)
ON CONFLICT (device_id) DO UPDATE
SET p256dh = :p256dh, auth = :auth, app_url = :app_url, contact = :contact, subscribed_at = :now;

-- name: unsubscribe
DELETE FROM push_subscriptions WHERE device_id = :device_id;

-- name: drop_seen
UPDATE deliveries SET status = 'dropped'
WHERE status = 'pending' AND channel = 'push' AND message_id <= :id AND (level = 'normal' OR held);

-- name: mark_read
-- An older report has scrolled away.
UPDATE messages INDEXED BY messages_unread SET unread_of = NULL
WHERE unread_of IS NOT NULL AND received_at > :since AND id <= :id;
