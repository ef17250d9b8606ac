-- The functions that the compiler spent most time on, over all builds. Modules are in there too.
SELECT unit, sum(self_ns) AS time_ns, sum(alloc_bytes) AS allocated_bytes, uniqExact(build) AS builds
FROM steps
WHERE level != 'frontend' AND unit IS NOT NULL
GROUP BY unit
ORDER BY time_ns DESC
LIMIT 20;
