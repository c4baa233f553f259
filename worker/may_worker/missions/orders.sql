-- name: queue
INSERT INTO jobs (kind, thread, mission, instructions, created_at) VALUES ('order', :thread, :mission, :order, :now);

-- name: count_waiting
SELECT count(*) AS count FROM jobs WHERE status = 'queued' AND kind = 'order';

-- name: find
SELECT 1 FROM missions WHERE id = :id;
