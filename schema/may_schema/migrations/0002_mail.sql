-- Single values, as JSON.
CREATE TABLE settings (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

-- Kept in the clear, since replies carry it in Reply-To.
CREATE TABLE mail_secret (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  secret TEXT NOT NULL
);

-- A mail is not a message until it is known to be the owner's.
CREATE TABLE mails (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- Also the raw mail's id in the file store. The same for every delivery of one mail.
  file_id TEXT NOT NULL UNIQUE,
  size INTEGER NOT NULL,
  received_at INTEGER NOT NULL,
  -- 0 while its bytes are being written; 1 once they are safe; 2 once they have expired.
  stored INTEGER NOT NULL DEFAULT 0,
  -- Which allowance it counts against. Reading it may move it to another.
  share TEXT NOT NULL,
  has_secret INTEGER NOT NULL,
  -- NULL until the runner has read it.
  standing TEXT,
  -- Of what DKIM signed, so that a replay is recognised.
  fingerprint TEXT UNIQUE,
  thread TEXT NOT NULL,
  -- Mail joins a thread only with mail of the same party.
  party TEXT NOT NULL,
  is_follow_up INTEGER NOT NULL,
  sender TEXT NOT NULL,
  subject TEXT NOT NULL,
  header_id TEXT,
  header_references TEXT NOT NULL,
  problems TEXT NOT NULL DEFAULT '[]',
  late_at INTEGER
);
CREATE INDEX mails_by_share ON mails (share, received_at);
CREATE INDEX mails_kept ON mails (share, received_at, size) WHERE stored < 2 AND share != 'owner';
CREATE INDEX mails_by_header_id ON mails (header_id);
CREATE INDEX mails_late ON mails (late_at) WHERE late_at IS NOT NULL;

CREATE TABLE asks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  -- NULL while it is open.
  answer TEXT,
  -- Exactly what the owner is shown, and agrees to.
  detail TEXT NOT NULL,
  -- What a yes does, as JSON: a message of the owner's for the inbox, or a change.
  on_yes TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX asks_open ON asks (id) WHERE answer IS NULL;

CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  channel TEXT NOT NULL,
  message_id INTEGER REFERENCES messages (id),
  -- The mail that it answers, if any.
  mail_id INTEGER REFERENCES mails (id),
  status TEXT NOT NULL DEFAULT 'pending',
  tries INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  sent_at INTEGER,
  -- The Message-ID that the host gave it.
  sent_id TEXT
);
CREATE INDEX deliveries_by_status ON deliveries (status, sent_at);
CREATE INDEX deliveries_by_sent_id ON deliveries (sent_id) WHERE sent_id IS NOT NULL;

ALTER TABLE jobs ADD COLUMN mail_id INTEGER REFERENCES mails (id);
ALTER TABLE messages ADD COLUMN mail_id INTEGER REFERENCES mails (id);
ALTER TABLE messages ADD COLUMN ask_id INTEGER REFERENCES asks (id);
-- Other people's words that came with the owner's: a forward, a quote, an invitation.
ALTER TABLE messages ADD COLUMN outside TEXT NOT NULL DEFAULT '';
