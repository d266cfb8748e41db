# Each kernel example is one source, built for the lockstep executor and for every GPU compiler that is present.
include(kernel_program.cmake)
foreach(name halving divergence softmax compaction)
  tierfold_example(${name} ${name}.c)
  add_test(NAME example_${name}_wave64 COMMAND example_${name} 64 7)
  tierfold_gpu_programs(example_${name} ${name}.c)
endforeach()

set(idle "( +\\.)")
set_tests_properties(example_halving PROPERTIES PASS_REGULAR_EXPRESSION
  "memory: 42\n.*\nmax +7 +42 +23 +10${idle}+\nbarrier\nmax +23 +42${idle}+\nbarrier\nmax +42${idle}+\n\
By shuffles: 42\n.*\nmax +7<4 +42<5 +23<6 +10<7${idle}+\nmax +23<2 +42<3${idle}+\nmax +42<1${idle}+\n$")
