! A user's Fortran program, built against an installed tierfold.
program consumer
  use tierfold
  implicit none

  if (tier_reduce([1, 2, 3], tier_sum) /= 6) error stop 'the sum is wrong'
end program
