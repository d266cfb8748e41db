# The warp and block calls, and the lockstep executor.
tierfold_test_program(lanes_order SOURCES order.c LIBRARIES tierfold_definition)
foreach(wave_size 32 64)
  tierfold_test_run(lanes_order_${wave_size} COMMAND lanes_order ${wave_size})
endforeach()
