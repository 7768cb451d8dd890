PRAGMA application_id = 1181304937;
PRAGMA user_version = 1;
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, label TEXT NOT NULL, name TEXT NOT NULL, keep_us INTEGER, path TEXT, fingerprint INTEGER, is_whole INTEGER NOT NULL, rate_n INTEGER, rate_d INTEGER, timecode TEXT);
CREATE UNIQUE INDEX sources_by_label ON sources (kind, label);
CREATE INDEX sources_by_path ON sources (path);
CREATE TABLE visits (id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL, source_id INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL, time_us INTEGER NOT NULL, n_portraits INTEGER NOT NULL, quality REAL NOT NULL, least_quality REAL NOT NULL, is_good INTEGER NOT NULL, role INTEGER NOT NULL, group_id INTEGER, subgroup INTEGER, fit REAL);
CREATE UNIQUE INDEX visits_by_uuid ON visits (uuid);
CREATE INDEX visits_by_time ON visits (time_us, id, source_id, group_id);
CREATE INDEX visits_by_source ON visits (source_id, time_us);
CREATE INDEX visits_by_group ON visits (group_id, source_id, time_us);
CREATE INDEX exemplars ON visits (group_id) WHERE role = 1 ;
CREATE INDEX pending ON visits (id) WHERE role = 3 ;
CREATE TABLE companions (visit_id INTEGER NOT NULL, other_id INTEGER NOT NULL, PRIMARY KEY (visit_id, other_id));
CREATE TABLE portraits (visit_id INTEGER PRIMARY KEY, crc INTEGER NOT NULL, padding BLOB DEFAULT (zeroblob(4096)), data BLOB NOT NULL);
CREATE TABLE recipes (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, used_us INTEGER NOT NULL, whole_until INTEGER NOT NULL);
CREATE TABLE templates (visit_id INTEGER NOT NULL, recipe_id INTEGER NOT NULL, crc INTEGER NOT NULL, padding BLOB DEFAULT (zeroblob(4096)), data BLOB NOT NULL, PRIMARY KEY (visit_id, recipe_id));
CREATE TABLE sketches (visit_id INTEGER NOT NULL, recipe_id INTEGER NOT NULL, data BLOB, PRIMARY KEY (visit_id, recipe_id));
CREATE TABLE visit_groups (id INTEGER PRIMARY KEY AUTOINCREMENT, n_visits INTEGER NOT NULL, is_ignored INTEGER NOT NULL, merged_into INTEGER);
CREATE INDEX groups_by_size ON visit_groups (is_ignored, n_visits DESC, id);
CREATE TABLE corrections (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, visit_id INTEGER, group_id INTEGER, name TEXT, photo INTEGER);
CREATE TABLE moves (id INTEGER PRIMARY KEY AUTOINCREMENT, correction_id INTEGER NOT NULL, visit_id INTEGER NOT NULL, group_id INTEGER NOT NULL, subgroup INTEGER, fit REAL, is_barred INTEGER NOT NULL);
CREATE INDEX moves_by_visit ON moves (visit_id);
INSERT INTO counters VALUES ('revision', 6), ('generation', 1);
INSERT INTO sources VALUES
  (1, 2, 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 'clips/party.mp4', NULL,
    '/archive/clips/party.mp4', 1, 1, 24, 1, '01:00:00:00'),
  (2, 0, 'door', 'door', NULL, NULL, NULL, 0, NULL, NULL, NULL);
INSERT INTO visits VALUES
  (1, '13308e2c-d56c-8be6-a5f7-93d09ef50565', 1, 12500000000, 19000000000, 1588748901500000, 1, 6.0, 2.0, 1, 1, 1, 1, 5.1),
  (2, '97a74fb3-5457-8917-a2fe-0745f3fa3470', 1, 13000000000, 14000000000, 1588748902000000, 0, 6.0, 2.0, 1, 1, 2, 2, 5.1),
  (3, '3472f291-44fb-4f6d-934c-1e431474efbe', 2, 100000000000, 101500000000, 1780252200000000, 0, 6.0, 2.0, 1, 1, 1, 3, 9.0);
INSERT INTO companions VALUES (1, 2), (2, 1);
INSERT INTO recipes VALUES (1, 'fused-0-of-another-day', 1780252200000000, 3);
INSERT INTO visit_groups VALUES (1, 2, 0, NULL), (2, 1, 0, NULL), (3, 0, 0, 1);
INSERT INTO corrections VALUES (1, 1, 2, NULL, 'Bob', 1), (2, 2, NULL, 3, NULL, NULL);
INSERT INTO moves VALUES (1, 2, 3, 3, 3, 9.0, 0);
