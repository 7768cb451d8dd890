#include "gallery/database.h"

const FiSqlKind fi_gallery_kind = {
  .noun = "gallery",
  .advice = "give a folder of photos, or a database made by `faceident enroll`",
  .fault = FI_ERROR_GALLERY,
  .application_id = 1179207777, /* "FIGa" */
  .format = 1,
  .schema = "CREATE TABLE people (id " FI_SQL_ID ", name TEXT NOT NULL UNIQUE);"
            "CREATE TABLE photos (id " FI_SQL_ID ", person INTEGER NOT NULL,"
            " file TEXT NOT NULL, digest BLOB NOT NULL, UNIQUE (digest, person));"
            "CREATE INDEX photos_by_person ON photos (person);"
            "CREATE TABLE portraits (photo INTEGER PRIMARY KEY, " FI_SQL_PAYLOAD ");"
            "CREATE TABLE templates (photo INTEGER NOT NULL, matcher TEXT NOT NULL,"
            " recipe TEXT NOT NULL, " FI_SQL_PAYLOAD ", PRIMARY KEY (photo, matcher, recipe));"
            "CREATE TABLE models (matcher TEXT PRIMARY KEY, " FI_SQL_PAYLOAD ");"
            "CREATE TABLE model_faces (matcher TEXT NOT NULL, position INTEGER NOT NULL,"
            " name TEXT NOT NULL, photo INTEGER, PRIMARY KEY (matcher, position))",
};
