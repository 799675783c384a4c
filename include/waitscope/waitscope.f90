! Annotations for Fortran 2003; waitscope.h says what they do. Compile this file with the program,
! but without -finstrument-functions.
module waitscope
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: waitscope_begin, waitscope_end, waitscope_counter, waitscope_marker
  public :: waitscope_pause, waitscope_resume, waitscope_is_recording

  abstract interface
    integer(c_int) function annotation(action, name, length, detail, amount) bind(c)
      import
      integer(c_int), value :: action
      character(kind=c_char), intent(in) :: name(*), detail(*)
      integer(c_size_t), value :: length
      real(c_double), value :: amount
    end function
  end interface

  interface
    type(c_funptr) function dlsym(handle, name) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  logical, save :: is_known = .false.
  type(c_funptr), save :: address = c_null_funptr

contains

  recursive subroutine waitscope_call(action, name, detail, amount, answer)
    integer, intent(in) :: action
    character(*), intent(in) :: name, detail
    real(c_double), intent(in) :: amount
    logical, intent(out), optional :: answer
    procedure(annotation), pointer :: annotate
    integer(c_int) :: status

    if (.not. is_known) then
      address = dlsym(c_null_ptr, "waitscope_annotate_v1" // c_null_char)
      is_known = .true.
    end if
    status = 0
    if (c_associated(address)) then
      call c_f_procpointer(address, annotate)
      status = annotate(int(action, c_int), name, int(len_trim(name), c_size_t), &
                        trim(detail) // c_null_char, amount)
    end if
    if (present(answer)) answer = status /= 0
  end subroutine

  recursive subroutine waitscope_begin(region)
    character(*), intent(in) :: region
    call waitscope_call(1, region, "", 0.0_c_double)
  end subroutine

  recursive subroutine waitscope_end(region)
    character(*), intent(in) :: region
    call waitscope_call(2, region, "", 0.0_c_double)
  end subroutine

  recursive subroutine waitscope_counter(name, amount)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: amount
    call waitscope_call(3, name, "", amount)
  end subroutine

  recursive subroutine waitscope_marker(text)
    character(*), intent(in) :: text
    call waitscope_call(4, "marker", text, 0.0_c_double)
  end subroutine

  subroutine waitscope_pause()
    call waitscope_call(5, " ", "", 0.0_c_double)
  end subroutine

  subroutine waitscope_resume()
    call waitscope_call(6, " ", "", 0.0_c_double)
  end subroutine

  logical function waitscope_is_recording()
    call waitscope_call(7, " ", "", 0.0_c_double, waitscope_is_recording)
  end function

end module
