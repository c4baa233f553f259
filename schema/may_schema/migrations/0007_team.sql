-- Who spoke, if it was not May herself.
ALTER TABLE messages ADD COLUMN agent TEXT;
-- The workflow whose report it is, until the owner has seen it.
ALTER TABLE messages ADD COLUMN unread_of TEXT;
CREATE INDEX messages_unread ON messages (received_at) WHERE unread_of IS NOT NULL;

ALTER TABLE jobs ADD COLUMN workflow TEXT;
-- The signal that ends its wait before `not_before` does.
ALTER TABLE jobs ADD COLUMN awaits TEXT;
CREATE INDEX jobs_by_workflow ON jobs (workflow, created_at) WHERE workflow IS NOT NULL;

-- As JSON, if workflows can wait for this event or be started by it.
ALTER TABLE events ADD COLUMN signal TEXT;

-- Whose handoff it is, if not May's.
ALTER TABLE jobs ADD COLUMN agent TEXT;
