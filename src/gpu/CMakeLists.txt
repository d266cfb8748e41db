target_sources(tierfold_objects PRIVATE device.c)
