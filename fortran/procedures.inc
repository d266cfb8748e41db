! The module's procedures for one NUMBER. After a failure, a function gives 0.

#if IS_REAL
#define GLOBAL_SUM tier_exact
#else
#define GLOBAL_SUM tier_sum
#endif

  ! All of x, in array element order.
  NUMBER function NAMED(reduce)(x, op, stat, errmsg) result(total)
    NUMBER, intent(in) :: x(..)
    integer, intent(in) :: op
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    total = 0
    call conclude(c_reduce(op, x, total), 'tier_reduce', stat, errmsg)
  end function

  ! `out` has the shape of x without the dimension `dim`.
  subroutine NAMED(along)(x, op, dim, out, stat, errmsg)
    NUMBER, intent(in) :: x(..)
    integer, intent(in) :: op, dim
    NUMBER, intent(inout) :: out(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_reduce(op, x, out, dim), 'tier_reduce_along', stat, errmsg)
  end subroutine

  ! `out` has the shape of x. The scan runs along `dim`, or else over all of x in array element order.
  subroutine NAMED(scan)(x, op, out, dim, exclusive, reverse, stat, errmsg)
    NUMBER, intent(in) :: x(..)
    integer, intent(in) :: op
    NUMBER, intent(inout) :: out(..)
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: exclusive, reverse
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_scan(op, x, out, dim, flag(exclusive), flag(reverse)), 'tier_scan', stat, errmsg)
  end subroutine

  ! The exact sum of field * weights, over the points of all ranks where the mask is true or not zero.
  NUMBER function NAMED(global_sum)(field, comm, mask, weights, stat, errmsg) result(total)
    NUMBER, intent(in) :: field(..)
    integer, intent(in) :: comm
    type(*), intent(in), optional :: mask(..), weights(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    total = 0
    call conclude(c_global(comm, GLOBAL_SUM, field, total, rank(field), mask, weights), 'tier_global_sum', stat, errmsg)
  end function

  ! The same over the first `dims` dimensions, by default all but the last, for each index of the others.
  function NAMED(global_sums)(field, comm, mask, weights, dims, stat, errmsg) result(totals)
    NUMBER, intent(in) :: field(..)
    integer, intent(in) :: comm
    type(*), intent(in), optional :: mask(..), weights(..)
    integer, intent(in), optional :: dims
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    NUMBER, allocatable :: totals(:)
    integer(int64) :: count
    integer :: summed, d

    summed = rank(field) - 1
    if (present(dims)) summed = dims
    count = 1
    do d = max(summed, 0) + 1, rank(field)
      count = count*max(size(field, d, int64), 0_int64)
    end do
    allocate (totals(count))
    totals = 0
    call conclude(c_global(comm, GLOBAL_SUM, field, totals, summed, mask, weights), 'tier_global_sums', stat, errmsg)
  end function

  ! The least of the points of all ranks that the mask lets through.
  NUMBER function NAMED(global_min)(field, comm, mask, stat, errmsg) result(best)
    NUMBER, intent(in) :: field(..)
    integer, intent(in) :: comm
    type(*), intent(in), optional :: mask(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    best = 0
    call conclude(c_global(comm, tier_min, field, best, rank(field), mask), 'tier_global_min', stat, errmsg)
  end function

  ! The greatest of the points of all ranks that the mask lets through.
  NUMBER function NAMED(global_max)(field, comm, mask, stat, errmsg) result(best)
    NUMBER, intent(in) :: field(..)
    integer, intent(in) :: comm
    type(*), intent(in), optional :: mask(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    best = 0
    call conclude(c_global(comm, tier_max, field, best, rank(field), mask), 'tier_global_max', stat, errmsg)
  end function

#if IS_REAL
  ! The bits of tier_reduce(a*b, tier_sum).
  NUMBER function NAMED(dot)(a, b, stat, errmsg) result(total)
    NUMBER, intent(in) :: a(..), b(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    total = 0
    call conclude(c_dot(a, b, total), 'tier_dot', stat, errmsg)
  end function

  ! The bits of tier_global_sum(a*b, comm, mask).
  NUMBER function NAMED(global_dot)(a, b, comm, mask, stat, errmsg) result(total)
    NUMBER, intent(in) :: a(..), b(..)
    integer, intent(in) :: comm
    type(*), intent(in), optional :: mask(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    total = 0
    call conclude(c_global_dot(comm, a, b, total, mask), 'tier_global_dot', stat, errmsg)
  end function
#endif

#undef GLOBAL_SUM
#undef NUMBER
#undef NAMED
#undef IS_REAL
