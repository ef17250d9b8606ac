-- Where compilers crashed, hung or failed.
SELECT date, build, pass, unit, file, status
FROM steps
WHERE status != 'ok' AND NOT container
ORDER BY date DESC
LIMIT 20;
