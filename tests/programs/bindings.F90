! Rank 1 waits half a second for rank 0. BINDING is 77, 90 or 2008.
module physics
contains
  subroutine dawdle()
    use, intrinsic :: iso_c_binding
    interface
      integer(c_int) function usleep(microseconds) bind(c)
        import
        integer(c_int), value :: microseconds
      end function
    end interface
    if (usleep(500000) /= 0) stop 9
  end subroutine
end module

program bindings
  use physics
#if BINDING == 2008
  use mpi_f08
  type(MPI_Request) :: requests(1)
#else
#if BINDING == 90
  use mpi
#else
  include 'mpif.h'
#endif
  integer :: requests(1)
#endif
  integer :: rank, error, number

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  number = 1
  if (rank == 0) then
    call dawdle()
    call MPI_Isend(number, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
  else
    call MPI_Recv(number, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  end if
  call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (number /= 2) stop 8
  call MPI_Finalize(error)
end program
