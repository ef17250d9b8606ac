-- The passes whose time in a build grew most, in the last seven days against the seven before.
WITH
  (SELECT max(date) FROM processes) AS latest,
  (SELECT uniqExact(build) FROM processes WHERE date > latest - 7) AS builds_now,
  (SELECT uniqExact(build) FROM processes WHERE date > latest - 14 AND date <= latest - 7) AS builds_before
SELECT
  pass,
  ifNull(sumIf(self_ns, date <= latest - 7), 0) / builds_before AS before_ns,
  ifNull(sumIf(self_ns, date > latest - 7), 0) / builds_now AS now_ns,
  now_ns - before_ns AS change_ns
FROM steps
WHERE date > latest - 14
GROUP BY pass
ORDER BY change_ns DESC
LIMIT 20;
