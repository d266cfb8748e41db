! A conjugate-gradient solver for the height of a sea with islands, on a grid that is cut into 2-D blocks. Its dot products
! and its area-weighted mean are global sums, so it prints the same bits on any number of ranks.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use tierfold
  implicit none
  include 'mpif.h'

  integer, parameter :: columns = 60, rows = 42, most_steps = 100
  integer :: grid, rank, ranks, error, step, nx, ny, i, j
  integer :: blocks(2), own(2), before(2), lower(2), upper(2)
  real(real64), allocatable :: area(:, :), height(:, :), residual(:, :), applied(:, :)
  real(real64), allocatable :: direction(:, :) ! with a halo
  logical, allocatable :: sea(:, :)
  real(real64) :: rho, first_rho, last_rho, alpha, mean

  call MPI_Init(error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  blocks = 0
  call MPI_Dims_create(ranks, 2, blocks, error)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, blocks, [.false., .false.], .false., grid, error)
  call MPI_Comm_rank(grid, rank, error)
  call MPI_Cart_coords(grid, rank, 2, own, error)
  call MPI_Cart_shift(grid, 0, 1, lower(1), upper(1), error)
  call MPI_Cart_shift(grid, 1, 1, lower(2), upper(2), error)
  before = [columns, rows]*own/blocks
  nx = columns*(own(1) + 1)/blocks(1) - before(1)
  ny = rows*(own(2) + 1)/blocks(2) - before(2)

  allocate (area(nx, ny), height(nx, ny), residual(nx, ny), applied(nx, ny), sea(nx, ny), direction(0:nx + 1, 0:ny + 1))
  do j = 1, ny
    do i = 1, nx
      associate (x => before(1) + i, y => before(2) + j)
        sea(i, j) = mod(x, 13) > 3 .or. mod(y, 11) > 4
        area(i, j) = 1.0e9_real64*y*(rows + 1 - y)/7
        residual(i, j) = merge(real(mod(x*y, 17) - 6, real64)/3, 0.0_real64, sea(i, j))
      end associate
    end do
  end do
  height = 0
  direction = 0
  direction(1:nx, 1:ny) = residual

  rho = tier_global_dot(residual, residual, grid)
  first_rho = rho
  do step = 1, most_steps
    call apply()
    alpha = rho/tier_global_dot(direction(1:nx, 1:ny), applied, grid)
    height = height + alpha*direction(1:nx, 1:ny)
    residual = residual - alpha*applied
    last_rho = rho
    rho = tier_global_dot(residual, residual, grid)
    if (rho < 1.0e-12_real64*first_rho) exit
    direction(1:nx, 1:ny) = residual + rho/last_rho*direction(1:nx, 1:ny)
  end do

  mean = tier_global_sum(height, grid, mask=sea, weights=area)/tier_global_sum(area, grid, mask=sea)
  if (rank == 0) print '(i0, " steps, mean height ", f0.6, ", bits ", z16.16, 1x, z16.16)', step, mean, mean, rho
  call MPI_Finalize(error)
  if (step > most_steps) error stop 'it did not converge'

contains

  ! A five-point Helmholtz operator on `direction`, which is zero on land and beyond the edges.
  subroutine apply()
    call shift(direction(nx, 1:ny), upper(1), direction(0, 1:ny), lower(1))
    call shift(direction(1, 1:ny), lower(1), direction(nx + 1, 1:ny), upper(1))
    call shift(direction(1:nx, ny), upper(2), direction(1:nx, 0), lower(2))
    call shift(direction(1:nx, 1), lower(2), direction(1:nx, ny + 1), upper(2))
    applied = 6*direction(1:nx, 1:ny) - (direction(0:nx - 1, 1:ny) + direction(2:nx + 1, 1:ny)) &
              - (direction(1:nx, 0:ny - 1) + direction(1:nx, 2:ny + 1))
    where (.not. sea) applied = 0
  end subroutine

  subroutine shift(edge, to, halo, from)
    real(real64), contiguous, intent(in) :: edge(:)
    real(real64), contiguous, intent(inout) :: halo(:)
    integer, intent(in) :: to, from

    call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, to, 0, halo, size(halo), MPI_DOUBLE_PRECISION, from, 0, &
                      grid, MPI_STATUS_IGNORE, error)
  end subroutine
end program
