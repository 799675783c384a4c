! libgomp has two versions of these functions, whose locks differ. The older one would hang here.
program nest_locks
  use omp_lib
  integer(omp_nest_lock_kind) :: lock
  integer :: total, round
  total = 0
  call omp_init_nest_lock(lock)
  !$omp parallel do num_threads(2)
  do round = 1, 100
    call omp_set_nest_lock(lock)
    if (omp_test_nest_lock(lock) == 2) total = total + 1
    call omp_unset_nest_lock(lock)
    call omp_unset_nest_lock(lock)
  end do
  print '(i0)', total
end program
