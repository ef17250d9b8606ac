-- Loads one table from the exported folder. Builds that are already there are passed over.
-- Parameters: table, and files, such as 'lake/steps/*/*.jsonl.gz'. For a bucket, use s3().
INSERT INTO {table:Identifier}
SELECT *
FROM file({files:String}, JSONEachRow)
WHERE build NOT IN (SELECT build FROM {table:Identifier})
SETTINGS use_hive_partitioning = 1, use_structure_from_insertion_table_in_table_functions = 1;
