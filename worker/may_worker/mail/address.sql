-- name: first_secret
INSERT INTO mail_secret (id, secret) VALUES (1, :secret) ON CONFLICT (id) DO NOTHING;

-- name: read_mailbox
SELECT json_extract(value, '$.mail') AS value, secret FROM settings, mail_secret WHERE name = 'home';

-- name: replace_secret
UPDATE mail_secret SET secret = :secret WHERE secret = :old;
