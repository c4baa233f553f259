-- name: migrations
SELECT name FROM d1_migrations ORDER BY name;

-- name: sequences
SELECT name, seq FROM sqlite_sequence ORDER BY name;

-- name: has_content
-- An edge that has only been started has still sent itself a morning brief.
SELECT EXISTS (SELECT 1 FROM messages WHERE kind != 'brief') OR EXISTS (SELECT 1 FROM mails)
  OR EXISTS (SELECT 1 FROM asks) OR EXISTS (SELECT 1 FROM checks)
  OR EXISTS (SELECT 1 FROM schedules WHERE kind NOT IN ('sentinel', 'morning')) AS found;
