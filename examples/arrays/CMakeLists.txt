foreach(name sum_and_scan sparse_row_sums moving_average radix_sort custom_operator)
  tierfold_example(${name} ${name}.c)
endforeach()
