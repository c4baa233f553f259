-- name: list_tables
SELECT name FROM sqlite_master
WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*'
  AND name NOT IN ('d1_migrations', 'staged_rows');
