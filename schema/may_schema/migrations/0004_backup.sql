-- A restore gathers its rows here, and then puts them all in place in one batch.
CREATE TABLE staged_rows (
  restore TEXT NOT NULL,
  table_name TEXT NOT NULL,
  part INTEGER NOT NULL,
  -- A JSON list of rows, each a list of values.
  rows TEXT NOT NULL,
  PRIMARY KEY (restore, table_name, part)
);

-- Deleting a row looks for those that refer to it. Without these, each would read a whole table.
CREATE INDEX deliveries_by_message ON deliveries (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX deliveries_by_mail ON deliveries (mail_id) WHERE mail_id IS NOT NULL;
CREATE INDEX messages_by_job ON messages (job_id) WHERE job_id IS NOT NULL;
CREATE INDEX messages_by_mail ON messages (mail_id) WHERE mail_id IS NOT NULL;
CREATE INDEX messages_by_ask ON messages (ask_id) WHERE ask_id IS NOT NULL;
CREATE INDEX jobs_by_mail ON jobs (mail_id) WHERE mail_id IS NOT NULL;
