suites += {'view': {'sources': files('view.c')}, 'picture': {'sources': files('picture.c')}}
