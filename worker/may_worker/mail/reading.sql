-- name: find_mail
SELECT * FROM mails WHERE id = :id;

-- name: find_fingerprint
SELECT id FROM mails WHERE fingerprint = :fingerprint;

-- name: keep_deadline
-- The 25 seconds count from when the mail arrived, and "queued" may have been said already.
UPDATE messages SET late_at = (SELECT late_at FROM mails WHERE id = :id) WHERE key = :key AND open = 1;

-- name: mark_read
-- Only proof moves a mail to another share, or forgeries would keep making room for more.
UPDATE mails
SET standing = :standing, fingerprint = :fingerprint, problems = :problems, late_at = NULL,
  share = iif(:standing IN ('owner', 'staff'), :standing, share)
WHERE id = :id;
