-- name: queue_mail
INSERT INTO deliveries (key, channel, message_id, mail_id)
SELECT iif(:is_acknowledgement, 'ack:' || mail_id, :key), 'mail', id, mail_id
FROM (
  SELECT said.id, coalesce(CAST(:mail_id AS INTEGER), (
    SELECT max(mail_id) FROM messages
    WHERE id IN (SELECT id FROM messages WHERE answered_by = said.id UNION ALL SELECT value FROM json_each(said.about))
      AND channel = 'mail' AND +thread = said.thread
  )) AS mail_id
  FROM messages said WHERE said.key = :key
)
WHERE mail_id IS NOT NULL
ON CONFLICT (key) DO NOTHING;

-- name: claim
UPDATE deliveries SET tries = tries + 1, not_before = :until
WHERE id = (SELECT min(id) FROM deliveries WHERE status = 'pending' AND not_before <= :now)
RETURNING *;

-- name: answered_mail
WITH recent AS (
  SELECT thread FROM deliveries JOIN mails ON mails.id = mail_id WHERE status = 'sent' AND sent_at > :since
)
SELECT *,
  (SELECT count(*) FROM recent WHERE thread = mails.thread) AS sent_in_thread,
  (SELECT count(*) FROM recent) AS sent_in_all
FROM mails WHERE id = :id;

-- name: sent
UPDATE deliveries SET status = 'sent', sent_at = :now, sent_id = :sent_id, error = NULL WHERE id = :id;

-- name: failed
UPDATE deliveries SET status = :status, not_before = :not_before, error = :error WHERE id = :id;
