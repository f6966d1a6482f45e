package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestThePlansBlocksAreThoseOfSplit(t *testing.T) {
	file, schema := filepath.Join(t.TempDir(), "t.csv"), filepath.Join(t.TempDir(), "schema.sql")
	var rows strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&rows, "%d,x%s\n", i, strings.Repeat("y", i/1000))
	}
	mustBe(t, writeBelow(file, "id,note\n"+rows.String()))
	mustBe(t, writeBelow(schema, "CREATE TABLE t (id int, note text);"))
	var planned plan.Plan
	mustBe(t, json.Unmarshal([]byte(runCommand(t, "plan", file, "--schema", schema, "--json").stdout), &planned))
	tasks := planned.Schedule.Tasks
	var split struct{ Blocks []weight.Segment }
	mustBe(t, json.Unmarshal([]byte(runCommand(t, "split", file, "--parts", strconv.Itoa(len(tasks)), "--json").stdout), &split))
	if len(tasks) < 2 {
		t.Fatalf("the file is not cut: %+v", tasks)
	}
	script := runCommand(t, "plan", file, "--schema", schema, "--emit", "psql")
	counts := filepath.Join(t.TempDir(), "counts.csv")
	mustBe(t, writeBelow(counts, "t,40000\n"))
	for _, flag := range []string{"--target=postgres", "--loaded=" + counts} {
		var other plan.Plan
		mustBe(t, json.Unmarshal([]byte(runCommand(t, "plan", file, "--schema", schema, "--json", flag).stdout), &other))
		if !reflect.DeepEqual(other.Schedule.Tasks, tasks) {
			t.Errorf("%s: got %+v, want %+v", flag, other.Schedule.Tasks, tasks)
		}
	}
	for _, task := range tasks {
		want := split.Blocks[task.Block-1]
		if task.Offset == nil || (weight.Segment{Offset: *task.Offset, Bytes: task.UnpackedBytes, Records: task.Records}) != want {
			t.Errorf("got %+v, want %+v", task, want)
		}
		script.expect(t, exitDone, fmt.Sprintf("slice %d %d <", want.Offset, want.Bytes))
	}
}

func TestEmitWritesNoScriptThatWouldLoadLess(t *testing.T) {
	dir, schema := t.TempDir(), filepath.Join(t.TempDir(), "schema.sql")
	mustBe(t, writeBelow(schema, "CREATE TABLE t (id int);"))
	mustBe(t, writeBelow(filepath.Join(dir, "t.csv"), "id\n1\n"))
	mustBe(t, writeBelow(filepath.Join(dir, "other.csv"), "id\n1\n"))
	for _, c := range []struct {
		flag, want string
		code       int
	}{
		{"--workers=2", "other.csv: it matches no table", exitFailed},
		{"--estimate", "needs exact counts", exitUsage},
		{"--json", "leave out --json", exitUsage},
		{"--emit=mysql", "takes psql", exitUsage},
	} {
		result := runCommand(t, "plan", dir, "--schema", schema, "--emit", "psql", c.flag)
		result.expect(t, c.code, c.want)
		if result.stdout != "" {
			t.Errorf("%s printed %.40q", c.flag, result.stdout)
		}
	}
}
