-- The tables of `passtrace export --format tables`. `date` comes from each file's folder.

CREATE TABLE IF NOT EXISTS processes (
  date Date,
  build LowCardinality(String),
  process UInt32,
  tool LowCardinality(String),
  compiler LowCardinality(Nullable(String)),
  target LowCardinality(Nullable(String)),
  device LowCardinality(Nullable(String)),
  file Nullable(String),
  command Nullable(String),
  directory Nullable(String),
  host LowCardinality(Nullable(String)),
  pid Nullable(UInt32),
  started_at DateTime64(3, 'UTC'),
  state LowCardinality(String),
  clock LowCardinality(Nullable(String)),
  duration_ns Nullable(UInt64),
  alloc_bytes Nullable(UInt64),
  peak_bytes Nullable(UInt64),
  code_bytes Nullable(UInt64),
  at_least Bool
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, build, process);

CREATE TABLE IF NOT EXISTS phases (
  date Date,
  build LowCardinality(String),
  process UInt32,
  phase LowCardinality(String),
  thread UInt32,
  depth UInt32,
  start_ns Nullable(UInt64),
  duration_ns Nullable(UInt64),
  alloc_bytes Nullable(UInt64),
  at_least Bool
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, build, process);

CREATE TABLE IF NOT EXISTS steps (
  date Date,
  build LowCardinality(String),
  process UInt32,
  step UInt64,
  parent Nullable(UInt64),
  depth UInt16,
  thread UInt32,
  pass LowCardinality(String),
  pipeline_name LowCardinality(Nullable(String)),
  container Bool,
  level LowCardinality(String),
  unit Nullable(String),
  unit_id Nullable(UInt32),
  breadcrumb Nullable(String),
  file LowCardinality(Nullable(String)),
  status LowCardinality(String),
  changed Nullable(Bool),
  start_ns Nullable(UInt64),
  duration_ns Nullable(UInt64),
  self_ns Nullable(UInt64),
  waited_ns Nullable(UInt64),
  alloc_count Nullable(UInt64),
  alloc_bytes Nullable(UInt64),
  growth_bytes Nullable(Int64),
  peak_bytes Nullable(UInt64),
  at_least Bool
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, pass, build, step);

CREATE TABLE IF NOT EXISTS units (
  date Date,
  build LowCardinality(String),
  process UInt32,
  unit_id UInt32,
  parent_id Nullable(UInt32),
  unit Nullable(String),
  demangled Nullable(String),
  kind LowCardinality(String),
  level LowCardinality(String),
  file LowCardinality(Nullable(String)),
  first_size Nullable(UInt32),
  last_size Nullable(UInt32),
  deleted Nullable(Bool),
  code_bytes Nullable(UInt64)
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, build, process, unit_id);

CREATE TABLE IF NOT EXISTS decisions (
  date Date,
  build LowCardinality(String),
  process UInt32,
  step Nullable(UInt64),
  kind LowCardinality(String),
  name LowCardinality(Nullable(String)),
  pass LowCardinality(Nullable(String)),
  unit Nullable(String),
  file LowCardinality(Nullable(String)),
  line Nullable(UInt32),
  col Nullable(UInt32),
  text Nullable(String),
  count UInt64,
  attempts Nullable(UInt64),
  time_ns Nullable(UInt64)
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, kind, build, process);

CREATE TABLE IF NOT EXISTS gpu_sites (
  date Date,
  build LowCardinality(String),
  process UInt32,
  dispatch Nullable(String),
  site UInt32,
  kind LowCardinality(String),
  name Nullable(String),
  unit Nullable(String),
  file LowCardinality(Nullable(String)),
  line Nullable(UInt32),
  count UInt64,
  time Nullable(UInt64),
  skew Nullable(UInt64),
  conflict_cycles Nullable(UInt64),
  lines_touched Nullable(UInt64),
  lines_ideal Nullable(UInt64),
  assumed Bool,
  instruction LowCardinality(Nullable(String))
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, build, process);

CREATE TABLE IF NOT EXISTS caveats (
  date Date,
  build LowCardinality(String),
  process UInt32,
  name LowCardinality(String),
  explanation String,
  count UInt64
) ENGINE = MergeTree PARTITION BY toYYYYMM(date) ORDER BY (date, build, process);
