-- name: needless_barriers
-- title: Barriers beside a collective that synchronises anyway
-- advice: Remove the barrier, unless it orders files or one-sided transfers. Its waiting may move to the next call.
--
-- The collective is on the same communicator, and less than 100 microseconds away. Of two barriers,
-- the second counts.
select location, callpath, leave - enter as seconds
from (
    select *,
           lag(function) over own as before, enter - lag(leave) over own as gap_before,
           lead(function) over own as after, lead(enter) over own - leave as gap_after
    from collectives
    window own as (partition by location, comm order by enter)
)
where function = 'MPI_Barrier'
  and (gap_before < 100e-6 and before in ('MPI_Barrier', 'MPI_Allreduce', 'MPI_Allgather', 'MPI_Alltoall')
       or gap_after < 100e-6 and after in ('MPI_Allreduce', 'MPI_Allgather', 'MPI_Alltoall'));
