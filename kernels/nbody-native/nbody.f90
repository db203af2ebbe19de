! The inner loop runs over a block of bodies, so that it vectorises without reordering any sum.
subroutine nbody_fortran(body, accel, n) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_long), value :: n
  real(c_float), intent(in) :: body(4, n)
  real(c_float), intent(out) :: accel(4, n)
  integer, parameter :: width = 16
  integer(c_long) :: first, i, j
  real(c_float) :: own(width, 3), total(width, 3), dx, dy, dz, inverse, strength

  !$omp parallel do schedule(runtime) private(i, j, own, total, dx, dy, dz, inverse, strength)
  do first = 0, n - 1, width
    do i = 1, width
      own(i, :) = body(1:3, min(first + i, n))
    end do
    total = 0
    do j = 1, n
      !$omp simd private(dx, dy, dz, inverse, strength)
      do i = 1, width
        dx = body(1, j) - own(i, 1)
        dy = body(2, j) - own(i, 2)
        dz = body(3, j) - own(i, 3)
        inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01)
        strength = body(4, j) * inverse * inverse * inverse
        total(i, 1) = total(i, 1) + dx * strength
        total(i, 2) = total(i, 2) + dy * strength
        total(i, 3) = total(i, 3) + dz * strength
      end do
    end do
    do i = 1, min(int(width, c_long), n - first)
      accel(1:3, first + i) = total(i, :) / real(n)
      accel(4, first + i) = 0
    end do
  end do
end subroutine
