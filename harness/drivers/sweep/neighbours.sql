-- name: nearest_cases
-- Of a device (?1) and an operation (?2), but for one case (?3), whose axes are the JSON object ?4. A word that
-- differs counts for more than any ratio of numbers. Only the latest cases are searched.
SELECT known.key
FROM (SELECT id, key FROM cases WHERE device_id = ?1 AND op = ?2 AND key != ?3
      AND EXISTS (SELECT 1 FROM races JOIN outcomes ON race_id = races.id WHERE case_id = cases.id AND won)
      ORDER BY id DESC LIMIT 2000) AS known
JOIN case_values ON case_id = known.id AND role = 'axis'
GROUP BY known.id
ORDER BY sum((SELECT CASE WHEN wanted.value = text THEN 0
                          WHEN wanted.value * number > 0 THEN
                              min(1e6, max(wanted.value / number, number / wanted.value) - 1)
                          ELSE 1e7 END
              FROM json_each(?4) AS wanted WHERE wanted.key = name)), known.id DESC
LIMIT 2;
