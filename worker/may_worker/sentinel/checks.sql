-- name: owners_checks
SELECT id, name, json_extract(spec, '$.url') AS url FROM checks WHERE kind != 'ping';

-- name: find
SELECT name, kind FROM checks WHERE id = :id;

-- name: add
INSERT INTO checks (name, kind, spec, due_at) VALUES (:name, :kind, :spec, :now) RETURNING id;

-- name: edit
UPDATE checks SET name = :name, spec = :spec, due_at = :now WHERE id = :id RETURNING id;

-- name: delete
DELETE FROM checks WHERE id = :id;

-- name: delete_ping
DELETE FROM checks WHERE kind = 'ping';
