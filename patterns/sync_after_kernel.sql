-- name: sync_after_kernel
-- title: Waiting for each kernel
-- advice: Launch several kernels before you wait, and wait only where the host needs a result.
--
-- A wait for a kernel counts if it follows a launch, and the thread launches its next kernel within
-- a millisecond of the wait's end, with no copy in between.
select waits.location, waits.callpath, waits.seconds, waits.start, waits.causer
from (
    select location, kind, leave, lead(enter) over own as next_enter, lead(kind) over own as next_kind
    from launches
    window own as (partition by location order by enter)
) as launch
join waits on waits.location = launch.location and waits.start between launch.leave and launch.next_enter
where kind = 'kernel' and next_kind = 'kernel' and waits.metric like '%\_kernel\_wait' escape '\'
  and next_enter - (waits.start + waits.seconds) < 1e-3;
