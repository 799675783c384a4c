#!/bin/sh
# man_page.sh WAITSCOPE FILE makes the man page from the program's own --help.
set -eu
waitscope=$1

# An option's help starts in column 31, of its own line or of the next.
describe() {
    "$waitscope" "$1" --help | awk '
        function escaped(text) { gsub(/-/, "\\-", text); return "\\&" text }
        NR == 1 { print escaped($0) "."; next }
        /^Usage: / { print ".PP\n.B " escaped(substr($0, 8)); next }
        /^Put the command last/ { print ".PP\n" escaped($0); next }
        /^  -h,--help/ { next }
        /^  [^ ]/ {
            has_help = substr($0, 30, 1) == " " && match(substr($0, 31), /^[A-Z]/)
            term = has_help ? substr($0, 3, 28) : substr($0, 3)
            sub(/ *(\.\.\. )?(REQUIRED)? *(\(Env:.*\))? *$/, "", term)
            print ".TP\n.B " escaped(term)
            if (has_help) print escaped(substr($0, 31))
            next
        }
        /^   / { print escaped(substr($0, 31)) }'
}

{
    cat <<END
.TH WAITSCOPE 1 "" "$("$waitscope" --version)"
END
    cat <<'END'
.SH NAME
waitscope \- show where a parallel program waits, why, and what to change
.SH SYNOPSIS
.B waitscope run \-\- mpirun \-n 4 ./app
.br
.B waitscope
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
waitscope records an unmodified MPI, OpenMP, Pthreads, OpenCL or CUDA program into an OTF2 archive,
finds its wait states, and traces them to their causes.
Under a launcher, as in
.BR "mpirun \-n 8 waitscope analyze TRACE" ,
any number of ranks share the analysis.
.SH COMMANDS
END
    for command in $("$waitscope" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
        echo ".SS $command"
        describe "$command"
    done
    cat <<'END'
.SH ENVIRONMENT
Each option of
.B record
is also a variable, like
.BR WAITSCOPE_SAMPLE_RATE ,
and so are
.B \-\-mpi
and
.BR \-\-memory\-limit .
The option wins.
.B TMPDIR
holds imports and the index of
.BR view .
.B NO_COLOR
turns colour off.
.SH EXIT STATUS
0 if done, 1 for unusable input or a failed write, 2 for a wrong call, and 3 if
.B check
found a violation or a condition of
.B \-\-fail\-if
held.
.B run
and
.B record
return the status of their command.
.SH SEE ALSO
The manual is in
.I share/doc/waitscope
under the installation's prefix.
END
} >"$2.part"
mv "$2.part" "$2"
