suites += {'sql': {'sources': files('sql.c'), 'postgresql': true}}
