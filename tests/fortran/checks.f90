! What the Fortran tests share.
module checks
  use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real32, real64
  implicit none
  integer :: stat = 0
  character(300) :: message = ''

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'failed: '//what
  end subroutine

  ! The last call, which was given `stat` and `message`, failed with these words.
  subroutine check_refused(words)
    character(*), intent(in) :: words

    call check(stat > 0 .and. index(message, words) > 0, 'a refusal with "'//words//'", not "'//trim(message)//'"')
    stat = 0
  end subroutine

  ! The definition of the order.
  recursive function tree_sum(x) result(total)
    real(real64), intent(in) :: x(:)
    real(real64) :: total
    integer :: half

    total = x(1)
    if (size(x) == 1) return
    half = 2**(31 - leadz(size(x) - 1))
    total = tree_sum(x(:half)) + tree_sum(x(half + 1:))
  end function

  ! The same numbers at every rank, with all their bits in use.
  function numbers(count) result(x)
    integer, intent(in) :: count
    real(real64) :: x(count)
    integer :: i

    x = [(real(mod(i*7919_int64, 1009_int64) - 500, real64)/997, i=1, count)]
  end function
end module
