-- name: add_file
INSERT INTO files (id, name, size, created_at) VALUES (:id, :name, :size, :now) ON CONFLICT (id) DO NOTHING;

-- name: find_file
SELECT name FROM files WHERE id = :id;
