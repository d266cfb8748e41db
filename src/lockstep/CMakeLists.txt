target_sources(tierfold_objects PRIVATE draw.c draw_svg.c draw_table.c fiber.c launch.c meet.c record.c report.c rows.c schedule.c site.c)
# A fiber's stack has no shadow stack to match, so its object must not claim to support one.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(fiber.c TARGET_DIRECTORY tierfold_objects PROPERTIES COMPILE_OPTIONS -fcf-protection=none)
endif()
