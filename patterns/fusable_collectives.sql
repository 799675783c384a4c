-- name: fusable_collectives
-- title: Small collectives in a row
-- advice: Put the values into one array, and make one call, unless each needs the result of the last.
--
-- A call counts if the same kind, with the same communicator and root, ended less than 20
-- microseconds before it, and it moves less than 4 KiB for each member.
with sizes as (select operation, count(*) as members from collectives group by operation)
select location, callpath, leave - enter as seconds
from (
    select *, lag(function) over own as before, lag(root) over own as root_before,
           enter - lag(leave) over own as gap
    from collectives
    window own as (partition by location, comm order by enter)
) join sizes using (operation)
where function in ('MPI_Allreduce', 'MPI_Reduce', 'MPI_Bcast', 'MPI_Allgather', 'MPI_Gather')
  and function = before and root is root_before and gap < 20e-6
  and max(bytes_sent, bytes_received) < 4096 * members;
