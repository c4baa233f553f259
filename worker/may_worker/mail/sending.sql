-- name: answered_mail
WITH recent AS (
  SELECT thread FROM deliveries JOIN mails ON mails.id = mail_id WHERE status = 'sent' AND sent_at > :since
)
SELECT *,
  (SELECT count(*) FROM recent WHERE thread = mails.thread) AS sent_in_thread,
  (SELECT count(*) FROM recent) AS sent_in_all
FROM mails WHERE id = :id;
