target_sources(tierfold_objects PRIVATE error.c names.c)
