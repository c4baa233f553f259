-- Times are milliseconds since the epoch.

CREATE TABLE devices (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  token_hash TEXT NOT NULL UNIQUE,
  paired_at INTEGER NOT NULL,
  revoked_at INTEGER
);

CREATE TABLE pairing_codes (
  code_hash TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
);

CREATE TABLE pairing_attempts (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  attempts INTEGER NOT NULL,
  since INTEGER NOT NULL
);

-- The one active runner.
CREATE TABLE runner (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  home TEXT NOT NULL,
  boot TEXT NOT NULL,
  computer TEXT NOT NULL,
  last_seen_at INTEGER NOT NULL,
  hung_up INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE threads (
  name TEXT PRIMARY KEY,
  created_at INTEGER NOT NULL
);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL DEFAULT (lower(hex(randomblob(6)))),
  kind TEXT NOT NULL,
  thread TEXT REFERENCES threads (name),
  status TEXT NOT NULL DEFAULT 'queued',
  classification TEXT,
  instructions TEXT,
  untrusted INTEGER NOT NULL DEFAULT 0,
  fence TEXT,
  lease_until INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER NOT NULL DEFAULT 0,
  tries INTEGER NOT NULL DEFAULT 0,
  waits INTEGER NOT NULL DEFAULT 0,
  waiting_for TEXT,
  wait_cause TEXT,
  round INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);
CREATE INDEX jobs_by_status ON jobs (status);

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- Chosen by the writer, so that a repeated write is refused.
  key TEXT NOT NULL UNIQUE,
  thread TEXT NOT NULL REFERENCES threads (name),
  role TEXT NOT NULL,
  kind TEXT NOT NULL,
  channel TEXT NOT NULL,
  untrusted INTEGER NOT NULL DEFAULT 0,
  sent_at INTEGER NOT NULL,
  received_at INTEGER NOT NULL,
  -- 1 until a final answer covers it.
  open INTEGER NOT NULL DEFAULT 0,
  answered_by INTEGER REFERENCES messages (id),
  -- The job that owes the answer, or NULL while it waits for the next triage.
  job_id INTEGER REFERENCES jobs (id),
  joined_after_tries INTEGER NOT NULL DEFAULT 0,
  -- When to say that it is queued. NULL once May has said anything about it.
  late_at INTEGER,
  about TEXT NOT NULL DEFAULT '[]',
  files TEXT NOT NULL DEFAULT '[]',
  size INTEGER NOT NULL,
  content TEXT NOT NULL
);
CREATE INDEX messages_by_thread ON messages (thread);
CREATE INDEX messages_open ON messages (open) WHERE open = 1;
CREATE INDEX messages_by_answer ON messages (answered_by) WHERE answered_by IS NOT NULL;

-- The bytes are in the file store, under the same id.
CREATE TABLE files (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  size INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT UNIQUE,
  at INTEGER NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  detail TEXT NOT NULL DEFAULT '',
  job_id INTEGER,
  cost_usd REAL,
  undo TEXT,
  -- A batch that acts under a lease opens with an event that looks its job up by fence.
  -- A stale fence finds none, this check fails, and the whole batch rolls back.
  fence TEXT CHECK (fence IS NULL OR job_id IS NOT NULL)
);
