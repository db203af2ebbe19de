! The matrices are stored by rows, so Fortran sees each one transposed.
subroutine matmul_fortran(a, b, c, n) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_long), value :: n
  real(c_float), intent(in) :: a(n, n), b(n, n)
  real(c_float), intent(out) :: c(n, n)
  integer(c_long) :: row, k

  !$omp parallel do schedule(runtime) private(k)
  do row = 1, n
    c(:, row) = 0
    do k = 1, n
      c(:, row) = c(:, row) + a(k, row) * b(:, k)
    end do
  end do
end subroutine
