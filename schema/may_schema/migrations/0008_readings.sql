-- Until a run of readings ends, its latest figures are in its check's row, so that a reading is one write.
ALTER TABLE checks ADD COLUMN readings INTEGER NOT NULL DEFAULT 0;

UPDATE checks SET readings = spell.readings
FROM check_history spell WHERE check_id = checks.id AND first_at = status_since;
