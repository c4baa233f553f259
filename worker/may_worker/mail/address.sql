-- name: set_settings
INSERT INTO settings (name, value) VALUES ('mail', :value)
ON CONFLICT (name) DO UPDATE SET value = :value WHERE value != :value;

-- name: first_secret
INSERT INTO mail_secret (id, secret) VALUES (1, :secret) ON CONFLICT (id) DO NOTHING;

-- name: read_mailbox
SELECT value, secret FROM settings, mail_secret WHERE name = 'mail';

-- name: replace_secret
UPDATE mail_secret SET secret = :secret WHERE secret = :old;
