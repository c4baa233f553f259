-- What the run behind a message really did, taken from its tool calls.
ALTER TABLE messages ADD COLUMN deeds TEXT NOT NULL DEFAULT '[]';
