CREATE TABLE schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- The owner's are 'reminder' and 'routine'. May's own, one of each, are 'sentinel' and 'morning'.
  kind TEXT NOT NULL,
  text TEXT NOT NULL DEFAULT '',
  -- NULL for a one-off.
  cron TEXT,
  next_at INTEGER NOT NULL,
  -- The same moment on the owner's clock, which is what holds when they change zone.
  next_local TEXT,
  paused INTEGER NOT NULL DEFAULT 0,
  untrusted INTEGER NOT NULL DEFAULT 0,
  -- The message of a routine's latest firing.
  last_key TEXT
);
CREATE INDEX schedules_due ON schedules (next_at) WHERE NOT paused;
CREATE UNIQUE INDEX schedules_own ON schedules (kind) WHERE kind IN ('sentinel', 'morning');

-- No index on due_at: there are few checks, and each index entry is a write against the daily quota.
CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  spec TEXT NOT NULL,
  due_at INTEGER NOT NULL,
  -- The latest reading.
  read_at INTEGER,
  status TEXT NOT NULL DEFAULT 'unknown',
  detail TEXT NOT NULL DEFAULT 'not read yet',
  commits TEXT NOT NULL DEFAULT '[]',
  -- When that status began, and when the check stopped being green.
  status_since INTEGER,
  trouble_since INTEGER,
  -- What the owner believes, from the alerts so far.
  told TEXT NOT NULL DEFAULT 'green'
);

-- A row for each run of readings with one status.
CREATE TABLE check_history (
  check_id INTEGER NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
  first_at INTEGER NOT NULL,
  last_at INTEGER NOT NULL,
  readings INTEGER NOT NULL,
  status TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (check_id, first_at)
) WITHOUT ROWID;

CREATE TABLE push_subscriptions (
  device_id INTEGER PRIMARY KEY REFERENCES devices (id),
  endpoint TEXT NOT NULL UNIQUE,
  p256dh TEXT NOT NULL,
  auth TEXT NOT NULL,
  -- Where the device opens the app, and whom its push service may contact.
  app_url TEXT NOT NULL,
  contact TEXT NOT NULL,
  subscribed_at INTEGER NOT NULL,
  reached_at INTEGER,
  error TEXT
);

-- Apple refuses a sender that signs a new token more than once an hour.
CREATE TABLE push_tokens (
  claims TEXT PRIMARY KEY,
  token TEXT NOT NULL,
  signed_at INTEGER NOT NULL
);

ALTER TABLE deliveries ADD COLUMN title TEXT;
ALTER TABLE deliveries ADD COLUMN body TEXT;
ALTER TABLE deliveries ADD COLUMN link TEXT;
ALTER TABLE deliveries ADD COLUMN level TEXT;
-- Newer news on a topic takes the place of any that has not gone out.
ALTER TABLE deliveries ADD COLUMN topic TEXT;
-- 1 while quiet hours or an absence keep it back.
ALTER TABLE deliveries ADD COLUMN held INTEGER NOT NULL DEFAULT 0;
-- The devices that have it.
ALTER TABLE deliveries ADD COLUMN reached TEXT NOT NULL DEFAULT '[]';

ALTER TABLE asks ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE asks ADD COLUMN untrusted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN chases INTEGER NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN chase_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN snoozed_until INTEGER;

CREATE INDEX events_changes ON events (job_id) WHERE action = 'changed';
