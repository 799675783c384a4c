-- name: tiny_messages
-- title: Floods of tiny messages
-- advice: Pack what goes to one rank into one message.
--
-- A send of under 256 bytes counts if the one before it went to the same rank from the same call
-- path, and ended less than 20 microseconds earlier. Its time is what the call takes.
select sender as location, send_callpath as callpath, send_leave - send_enter as seconds
from (
    select sender, send_callpath, send_enter, send_leave,
           lag(send_leave) over (partition by sender, receiver, send_callpath order by send_enter) as earlier
    from messages
    where bytes < 256 and function_of(send_callpath) not like 'MPI_Sendrecv%'
)
where send_enter - earlier < 20e-6;
