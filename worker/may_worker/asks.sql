-- name: add_ask
INSERT INTO asks (key, kind, detail, on_yes, created_at) VALUES (:key, :kind, :detail, :on_yes, :now);

-- name: link_message
UPDATE messages
SET (ask_id, size) = (SELECT id, size + length(CAST(detail AS BLOB)) FROM asks WHERE asks.key = :key)
WHERE key = :key;

-- name: open_asks
SELECT id, kind, detail, answer FROM asks WHERE answer IS NULL ORDER BY id DESC LIMIT 50;

-- name: find_ask
SELECT * FROM asks WHERE id = :id;

-- name: log_answer
-- Opens the batch, and fails it if the ask has been answered.
INSERT INTO events (key, at, actor, action, detail)
SELECT :key, :now, :actor, 'ask.' || :answer, kind || ' ' || id FROM asks WHERE id = :id;

-- name: close_ask
UPDATE asks SET answer = :answer WHERE id = :id;
