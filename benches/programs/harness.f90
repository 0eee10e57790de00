! Sizes, inputs, timing and output hashing for the Fortran benchmark programs.
!
! A program takes `[small|medium|large|N] [CALLS]`.
module harness
  use iso_fortran_env, only: int64, real32, real64
  use ieee_arithmetic, only: ieee_is_normal
  implicit none
  private
  public :: problem_size, hidden, fill_double, fill_single, timing, absorb_double, absorb_single, report

  ! Fortran has no wrapping integers, so the generator and the hashes work modulo primes.
  integer(int64), parameter :: prime = 2147483647_int64
  integer(int64) :: random_state = 1, low_hash = 1, high_hash = 1, start, finish, rate
  integer :: total_calls, started = 0
contains
  ! The main size that the command line asks for. Also fixes the number of timed calls.
  ! Both arrays hold the values for small, medium and large.
  integer function problem_size(sizes, calls) result(n)
    integer, intent(in) :: sizes(3), calls(3)
    character(32) :: text
    integer :: choice
    real(real64) :: power
    text = 'large'
    if (command_argument_count() >= 1) call get_command_argument(1, text)
    choice = findloc([character(32) :: 'small', 'medium', 'large'], text, 1)
    if (choice > 0) then
      n = sizes(choice)
      total_calls = calls(choice)
    else
      n = parse_count(text, 4, 'the size must be small, medium, large or a number from 4 up')
      ! Follow the power law through the two nearest sizes.
      choice = merge(1, 3, n < sizes(2))
      power = log(dble(calls(choice)) / calls(2)) / log(dble(sizes(choice)) / sizes(2))
      total_calls = max(1, nint(calls(2) * (dble(n) / sizes(2))**power))
    end if
    if (command_argument_count() >= 2) then
      call get_command_argument(2, text)
      total_calls = parse_count(text, 1, 'the number of calls must be 1 or more')
    end if
    n = hidden(n)
  end function

  integer function parse_count(text, least, message) result(number)
    character(*), intent(in) :: text, message
    integer, intent(in) :: least
    integer :: status
    read (text, '(i32)', iostat=status) number
    if (status /= 0) error stop message
    if (number < least) error stop message
  end function

  ! The same value, unknown to the compiler.
  integer function hidden(number)
    integer, intent(in) :: number
    integer, volatile :: copy
    copy = number
    hidden = copy
  end function

  real(real64) function uniform(low, high)
    real(real64), intent(in) :: low, high
    random_state = mod(random_state * 48271, prime)
    uniform = low + (high - low) * dble(random_state) / dble(prime)
  end function

  subroutine fill_double(values, n, low, high)
    integer, intent(in) :: n
    real(real64), intent(out) :: values(n)
    real(real64), intent(in) :: low, high
    integer :: i
    do i = 1, n
      values(i) = uniform(low, high)
    end do
  end subroutine

  subroutine fill_single(values, n, low, high)
    integer, intent(in) :: n
    real(real32), intent(out) :: values(n)
    real(real64), intent(in) :: low, high
    integer :: i
    values = [(real(uniform(low, high), real32), i = 1, n)]
  end subroutine

  ! Runs the clock around `do while (timing())`.
  logical function timing()
    if (started == 0) call system_clock(start)
    timing = started < total_calls
    if (.not. timing) call system_clock(finish, rate)
    started = started + 1
  end function

  subroutine absorb_double(values, n)
    integer, intent(in) :: n
    real(real64), intent(in) :: values(n)
    integer(int64) :: bits
    integer :: i
    do i = 1, n
      if (.not. ieee_is_normal(values(i))) error stop 'the output holds a NaN, an infinity or a subnormal number'
      bits = transfer(values(i), bits)
      low_hash = mod(low_hash * 16777619 + ibits(bits, 0, 32), prime)
      high_hash = mod(high_hash * 1000003 + ibits(bits, 32, 32), prime)
    end do
  end subroutine

  subroutine absorb_single(values, n)
    integer, intent(in) :: n
    real(real32), intent(in) :: values(n)
    call absorb_double(real(values, real64), n)
  end subroutine

  ! Prints the time of all calls and the hash.
  subroutine report()
    character(20) :: seconds
    write (seconds, '(f20.6)') dble(finish - start) / dble(rate)
    write (*, '(2a)') 'seconds ', trim(adjustl(seconds))
    write (*, '(a, 2z8.8)') 'hash ', high_hash, low_hash
  end subroutine
end module
