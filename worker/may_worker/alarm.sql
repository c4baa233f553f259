-- name: next_due
SELECT min(due) AS due FROM (
  SELECT min(late_at) AS due FROM messages WHERE open = 1
  UNION ALL SELECT min(late_at) FROM mails WHERE late_at IS NOT NULL
  UNION ALL SELECT min(not_before) FROM deliveries WHERE status = 'pending'
);
