#!/bin/sh
# Loads files into PostgreSQL, as `weighbridge plan --emit psql` planned it. PGHOST, PGDATABASE and
# the other PG* variables say where. The tables must exist and be empty.
#
# Each step is one transaction. It commits only if COPY took just the records that were counted.
# The first failure stops all the workers. The plan itself follows the functions.
#
# shellcheck disable=SC2016,SC2317,SC2329 # Names are text in single quotes, and functions are called by name.
set -u
export LC_ALL=C PGCLIENTENCODING=UTF8

say() { printf '%s\n' "$*" >&2; }

refuse() {
	say "$*"
	say "Nothing was loaded."
	exit 1
}

need_program() { command -v "$1" >/dev/null || refuse "$1 is not installed."; }

# need_file PATH BYTES CHECKSUM
need_file() {
	if [ ! -f "$1" ] || [ ! -r "$1" ]; then
		refuse "$1 cannot be read."
	fi
	[ "$(($(wc -c <"$1")))" = "$2" ] || refuse "$1 no longer has $2 bytes; plan the load again."
	[ "$(cksum <"$1" | awk '{ print $1 }')" = "$3" ] || refuse "$1 has changed; plan the load again."
}

# need_date_order FILE EXAMPLE
need_date_order() {
	case ${PGDATESTYLE-} in
	*DMY* | *MDY* | *YMD* | *dmy* | *mdy* | *ymd*) ;;
	*) refuse "$1 has dates such as $2, and none shows which number is the day. Set PGDATESTYLE to DMY, MDY or YMD." ;;
	esac
}

# ask SQL succeeds if the queries return no row. Each row that they return is a complaint.
ask() {
	printf '%s\n' "$1" | psql -X -w -q -A -t -v ON_ERROR_STOP=1 >"$work/answer" || return 1
	cat "$work/answer" >&2
	[ ! -s "$work/answer" ]
}

# A plain sh has only the last status of a pipeline, so each stage leaves word of its failure.
checked() { "$@" || : >"$STEP.broken"; }

# slice OFFSET BYTES passes on that much of its input. The status of tail says nothing, as head cuts it short.
slice() {
	{ got=$(tail -c "+$(($1 + 1))" 2>/dev/null | head -c "$2" | tee /dev/fd/3 | wc -c); } 3>&1
	[ "$((got))" = "$2" ] || : >"$STEP.broken"
}

# slice_unpacked also reads the rest, so that the unpacker comes to its checksum.
slice_unpacked() {
	slice "$1" "$2"
	cat >/dev/null
}

# unzip_member ARCHIVE MEMBER goes through a link, since unzip takes a path for a pattern.
unzip_member() { ln -sf "$1" "$STEP.zip" && unzip -p "$STEP.zip" "$2"; }

add_ending() { cat && printf '%b' "$1"; }

# keep_lines all|filled RUNS keeps the lines from each first number to the second. "filled" does not count empty lines.
keep_lines() {
	printf '%s\n' "$2" | tr ' ' '\n' >"$STEP.runs" &&
		awk -v lines="$1" '
			lines == "filled" && $0 == "" { next }
			++n > last { if ((getline first <(ENVIRON["STEP"] ".runs")) < 1 || (getline last <(ENVIRON["STEP"] ".runs")) < 1) exit 1 }
			n >= first + 0 { print }'
}

# end_copy ENDING ends the data of one COPY, before that of the next.
end_copy() { printf '\\.%b' "$1"; }

# stop ends the steps that are running, which the server then rolls back.
stop() {
	: >"$work/stop"
	for pid_file in "$work"/*.pid; do
		{ read -r pid <"$pid_file" && kill "$pid"; } 2>/dev/null
	done
}

# after STEP... waits for steps of other workers.
after() {
	for awaited; do
		until [ -e "$work/$awaited.done" ]; do
			[ ! -e "$work/stop" ] || exit 1
			sleep 0.1
		done
	done
}

# load STEP RECORDS TITLE ARGUMENT... feeds what data_STEP prints to the statements in psql's arguments.
# Data never shares a stream with commands, so none of it can be run.
load() {
	[ ! -e "$work/stop" ] || exit 1
	number=$1 title=$3
	export STEP="$work/$1" RECORDS="$2"
	shift 3
	{ "data_$number" && : >"$STEP.read"; } 2>"$STEP.log" |
		sh -c 'echo $$ >"$STEP.pid" && [ ! -e "$work/stop" ] && exec psql "$@"' sh \
			-X -w -v ON_ERROR_STOP=1 "$@" -f "$work/commit.sql" >"$STEP.out" 2>"$STEP.err"
	rm -f "$STEP.pid"
	if grep -q '^COMMIT' "$STEP.out"; then
		: >"$STEP.done"
		say "Loaded $title"
		return
	fi
	if [ ! -e "$work/stop" ]; then
		stop
		say "Failed: $title"
		cat "$STEP.err" "$STEP.log" >&2
	fi
	exit 1
}

# psql runs this before it commits. Once the pid file is gone, stop leaves psql alone, so it never cuts off a commit.
write_commit() {
	cat >"$work/commit.sh" <<'END'
rm -f "$STEP.pid"
copied=$(awk '$1 == "COPY" { n += $2 } END { printf "%.0f", n }' "$STEP.out")
if [ -e "$work/stop" ]; then
	echo no
elif [ -e "$STEP.broken" ] || [ ! -e "$STEP.read" ]; then
	echo "The file could not be read as planned." >&2
	echo no
elif [ "$copied" != "$RECORDS" ]; then
	echo "COPY took $copied rows, and the file has $RECORDS records." >&2
	echo no
else
	echo yes
fi
END
	printf '%s\n' '\set whole `sh "$work/commit.sh"`' '\if :whole' 'COMMIT;' '\endif' >"$work/commit.sql"
}

# start WORKER also stops the others if the worker is killed.
start() { { ("$1") || stop; } & }

# outcome STEP TITLE
outcome() {
	if [ -e "$work/$1.done" ]; then
		say "  loaded:     $2"
	else
		say "  not loaded: $2"
	fi
}

count_done() { [ -e "$work/$1.done" ] || missing=$((missing + 1)); }

main() {
	work=$(mktemp -d) || exit 1
	export work
	trap 'rm -rf "$work"' EXIT
	trap 'refuse "Interrupted."' HUP INT TERM
	check_files
	check_tables || refuse "The tables are not ready."
	write_commit

	trap stop HUP INT TERM
	start_workers
	until wait; do :; done
	missing=0
	each_step count_done
	if [ "$missing" != 0 ]; then
		say "The load stopped."
		each_step outcome
		say "A step that is not loaded left no rows. To start again, empty the tables."
		exit 1
	fi
	trap 'exit 1' HUP INT TERM
	unfinished=
	compare_counts || unfinished="the counts are not confirmed"
	advance_sequences || unfinished="${unfinished:+$unfinished, and }the sequences are not all advanced"
	if [ -n "$unfinished" ]; then
		say "Every step was loaded, but $unfinished."
		exit 3
	fi
	say "$1"
}
