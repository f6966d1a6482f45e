#!/usr/bin/env bash
# Usage: unshare --map-root-user --mount make.sh PROGRAM NEW_DIR
# Has a release fill a data folder, and keeps a backup of it with the answers that the release gave.
# It mounts an empty /mnt, so that the paths are the same on any machine. Never remake a committed folder.
set -euo pipefail

program=$(realpath "$1") out=$(realpath "$2")
export WEIGHBRIDGE_TOKEN=a-token-for-these-tests-alone
mount -t tmpfs tmpfs /mnt
mkdir -p /mnt/drop/{dump,mixed,many} && cd /mnt/drop

start() {
	"$program" serve --data /mnt/data --addr 127.0.0.1:0 >/mnt/log &
	server=$!
	sleep 1
	url=$(grep -o 'http://[0-9.:]*' /mnt/log)
}
trap 'kill "$server"' EXIT
api() { curl -sS --fail-with-body -H "Authorization: Bearer $WEIGHBRIDGE_TOKEN" "$url/api/v1$1" "${@:2}"; }
add() { api /sources -d "{\"landing\": {\"quiet_for\": \"1ms\"}, $1}"; }
weigh() { api "/sources/$1/runs" -d "${2:-}" && sleep 2; }
rows() { awk -v head="$1" -v n="$2" 'BEGIN { print head; for (i = 1; i <= n; i++) printf "%d,item %d\n", i, i * i % 9973 }'; }

rows id,name 40 >dump/artist.csv
rows id,title 3000000 >dump/track.csv
printf 'id,size\n1,12" pipe\n2,"two\nlines"\n\n3,a,ragged\n4,b\n' >mixed/findings.csv
rows id,name 25 | gzip >mixed/packed.csv.gz
rows id,name 5000 | gzip >/mnt/whole.gz && head -c 900 /mnt/whole.gz >mixed/cut.csv.gz
printf "Export\nid;name\n# note\n1; 'it\\\\'s'\n2;b\nEnd\n" >vendor-1.txt
sha256sum vendor-1.txt >SHA256SUMS && touch _SUCCESS
printf '{"data": [{"a": 1}, {"a": 2}, {"a": 3}]}' >nested.json
printf 'AAAA1BBBB2' >fixed.dat
for n in {10..29}; do rows id,name "$n" >"many/$n.csv"; done # enough for their results to be stored packed

start
add '"name": "artist", "path": "dump/artist.csv", "group": "Música", "watch": true' && sleep 2
rows id,surname 10 >dump/artist.csv && sleep 8
add '"name": "track", "path": "dump/track.csv", "group": "Música"' && weigh 2
add '"name": "mixed", "path": "mixed"' && weigh 3 '{"mode": "exact", "skip_landing": true}'
api /sources -d '{"name": "vendor", "path": "vendor-*.txt", "newest": true,
	"format": {"kind": "delimited", "delimiter": "semicolon", "quote": "single", "escape": "backslash", "header": "yes",
		"padding": "yes", "comment": "#", "skip": "1", "skip_footer": "1", "encoding": "windows-1252"},
	"landing": {"quiet_for": "1ms", "marker": "_SUCCESS", "checksums": "SHA256SUMS", "max_age": "26h",
		"newer_than": "2020-01-01T06:00:00Z", "expect_files": "1", "expect_records": "2"}}' && weigh 4
add '"name": "nested", "path": "nested.json", "format": {"json_key": "data"}' && weigh 5 '{"mode": "estimate"}'
add '"name": "fixed", "path": "fixed.dat", "format": {"record_length": "5"}' && weigh 6
add '"name": "missing", "path": "book.xlsx", "format": {"sheet": "Q1"}' && weigh 7
api /sources -d '{"name": "late", "path": "dump", "landing": {"marker": "NEVER"}}' && weigh 8
api /runs/cancel -X POST && weigh 8
kill -9 "$server" && start
add '"name": "again", "path": "dump/artist.csv"' && weigh 9
rows id,name 6 | api '/uploads?name=sent.csv&weigh=true' --data-binary @- && sleep 1
add '"name": "many", "path": "many"' && weigh 11

group=group=M%C3%BAsica
api /plan/pace -X PATCH -d '{"workers": 3, "rate": "50k records/s", "transfer": "1 Gbit/s"}'
api "/plan/pace?$group" -X PATCH -d '{"workers": 2, "loads": [{"records": 1000000, "seconds": 20}, {"records": 2000000, "seconds": 45}]}'
api "/plan/schema?$group" -X PUT -d 'CREATE TABLE artist (id int PRIMARY KEY); CREATE TABLE track (id int REFERENCES artist);'
api /reports -d '{"title": "Everything"}'
api "/reports?$group" -d '{"title": "March load", "notes": "For Friday", "earlier": 1}'
api /reports/2/share -X POST
cookie=$(curl -sS -o /dev/null -c - -d "token=$WEIGHBRIDGE_TOKEN" "$url/signin" | awk '/weighbridge_/ { print $7 }')

"$program" backup "$out" --data /mnt/data
echo "$cookie" >"$out/cookie"
# The upload, source 10, is left out: it changes its path in another data folder.
for path in /sources/{{1..9},11}{,/runs,/deliveries} /runs/{1..13}{,/files} '/runs/3/files?weight=estimate' /groups "/summary?$group" \
	/plan/pace /plan/{pace,schema}"?$group" /reports /reports/{1,2}/download; do
	printf '%s %s\n' "/api/v1$path" "$(api "$path" | tr -d '\n' | tr -s ' ' | sed "s|$url||g")"
done >"$out/answers.txt"
