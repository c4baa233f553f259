-- Copies of what the runner's files say.
CREATE TABLE missions (
  id TEXT PRIMARY KEY,
  card TEXT NOT NULL,
  updated_at INTEGER NOT NULL
);

CREATE TABLE actions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- The ask on whose card it is, or was.
  ask_key TEXT NOT NULL,
  thread TEXT NOT NULL,
  -- Changed by nothing but the owner's edit, in the batch that approves it.
  effect TEXT NOT NULL,
  tier TEXT NOT NULL,
  warnings TEXT NOT NULL,
  untrusted INTEGER NOT NULL,
  status TEXT NOT NULL,
  is_standing INTEGER NOT NULL DEFAULT 0,
  -- While it waits: when silence counts as a yes.
  veto_until INTEGER,
  -- For a chaser: the Message-ID of the mail that it follows, and once that has gone, when it is due.
  chases TEXT,
  due_at INTEGER,
  -- Of the one claim that may carry it out.
  fence TEXT,
  created_at INTEGER NOT NULL
);
CREATE INDEX actions_by_ask ON actions (ask_key);
CREATE INDEX actions_by_status ON actions (status);

ALTER TABLE jobs ADD COLUMN mission TEXT;
ALTER TABLE jobs ADD COLUMN action_id INTEGER;
ALTER TABLE asks ADD COLUMN mission TEXT;
-- The mission as the owner was shown it.
ALTER TABLE asks ADD COLUMN card TEXT;
