-- name: awake
SELECT id, kind, title, untrusted, created_at, chase_at, snoozed_until FROM asks
WHERE answer IS NULL AND coalesce(snoozed_until, 0) <= :now ORDER BY chases, id;

-- name: woken
SELECT id, kind, title, untrusted, created_at, snoozed_until FROM asks
WHERE answer IS NULL AND snoozed_until <= :now ORDER BY id;

-- name: chased
-- After 1, 2 and 4 days, then weekly; less some hours, so that it is due by that day's morning.
UPDATE asks SET chase_at = :now + min(1 << min(chases, 3), 7) * 86400000 - 4 * 3600000, chases = chases + 1,
  snoozed_until = NULL
WHERE id IN (SELECT value FROM json_each(:ids));
