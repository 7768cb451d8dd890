suites += {'faces': {'sources': files('faces.c')}}
