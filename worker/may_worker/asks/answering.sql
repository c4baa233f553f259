-- name: log_answer
-- Opens the batch. If the ask has been answered meanwhile, the NULL detail fails it.
INSERT INTO events (at, actor, action, detail)
VALUES (:now, :actor, 'ask.' || :answer, (SELECT title FROM asks WHERE id = :id AND answer IS NULL));
