package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomCase has sizes over five orders of magnitude, files that cannot be cut, tables with no file
// or several, self-references and now and then a cycle.
func randomCase(r *rand.Rand, tables, keys int) (files []File, ddl string) {
	var sql strings.Builder
	for i := range tables {
		fmt.Fprintf(&sql, "CREATE TABLE t%d_x (\n  id SERIAL, -- the key\n  name VARCHAR(255) NOT NULL DEFAULT '',\n  edits INTEGER CHECK (edits >= 0)\n);\n", i)
		for part := range []int{0, 1, 1, 1, 1, 1, 1, 3}[r.IntN(8)] {
			file := csvFile(fmt.Sprintf("t%d_x_%d.csv", i, part), int64(math.Pow(10, 2+5*r.Float64())))
			file.CanCut = r.IntN(3) > 0
			files = append(files, file)
		}
	}
	for k := range keys {
		child := r.IntN(tables)
		parent := r.IntN(child + 1)
		if r.IntN(50) == 0 {
			parent = r.IntN(tables)
		}
		fmt.Fprintf(&sql, "ALTER TABLE t%d_x ADD CONSTRAINT k%d FOREIGN KEY (id) REFERENCES t%d_x(id);\n", child, k, parent)
	}
	return files, sql.String()
}

// ancestors maps each table to itself and to every table that it depends on.
func ancestors(p *Plan) map[string]map[string]bool {
	parents := map[string][]string{}
	for _, table := range p.Tables {
		parents[table.Name] = table.Parents
	}
	all := map[string]map[string]bool{}
	for name := range parents {
		all[name] = map[string]bool{}
		for next := []string{name}; len(next) > 0; next = next[1:] {
			if !all[name][next[0]] {
				all[name][next[0]] = true
				next = append(next, parents[next[0]]...)
			}
		}
	}
	return all
}

func checkTasks(t *testing.T, s Schedule, files []File) {
	t.Helper()
	freeAt, loaded := map[int]int64{}, map[string]int64{}
	var end int64
	for _, task := range s.Tasks {
		if task.Start < freeAt[task.Worker] || task.Worker < 1 || task.Worker > s.Workers || task.End-task.Start != task.Records {
			t.Fatalf("%+v does not fit its worker", task)
		}
		freeAt[task.Worker], end = task.End, max(end, task.End)
		loaded[task.Path] += task.Records
		file := files[slices.IndexFunc(files, func(f File) bool { return f.Path == task.Path })]
		if task.Blocks > 1 && (!file.CanCut || task.Records < MinBlockRecords) {
			t.Fatalf("%+v must not be cut", task)
		}
	}
	for _, file := range files {
		if loaded[file.Path] != file.Records {
			t.Fatalf("%s: %d of %d records are loaded", file.Path, loaded[file.Path], file.Records)
		}
	}
	if end != s.Length || s.Length < s.LowerBound {
		t.Fatalf("the last task ends at %d, the length is %d and the lower bound %d", end, s.Length, s.LowerBound)
	}
}

func checkOrder(t *testing.T, p *Plan) {
	t.Helper()
	above, tasks := ancestors(p), map[string][]Task{}
	for _, task := range p.Schedule.Tasks {
		tasks[task.Table] = append(tasks[task.Table], task)
	}
	for _, parent := range p.Tables {
		var movement int64
		for _, child := range p.Tables {
			if !above[child.Name][parent.Name] {
				continue
			}
			if child.Size != nil {
				movement += child.Records
			}
			together := above[parent.Name][child.Name]
			if together != (parent.Wave == child.Wave) || parent.Wave > child.Wave || together && parent.Cycle != child.Cycle {
				t.Fatalf("%+v is out of order with %+v", child, parent)
			}
			if parent.Name != child.Name || parent.SelfReference {
				checkPair(t, tasks[parent.Name], tasks[child.Name], together)
			}
		}
		if movement != parent.MovementWeight {
			t.Fatalf("%s has a movement weight of %d, want %d", parent.Name, parent.MovementWeight, movement)
		}
	}
}

func checkPair(t *testing.T, parents, children []Task, together bool) {
	t.Helper()
	for _, parent := range parents {
		for _, child := range children {
			if together && parent.Worker != child.Worker || !together && child.Start < parent.End {
				t.Fatalf("%+v breaks its dependency on %+v", child, parent)
			}
		}
	}
}

func TestRandomSchedules(t *testing.T) {
	const cases = 300
	var sum, sumFree, worst float64
	for seed := range uint64(cases) {
		r := rand.New(rand.NewPCG(seed, 1))
		tables := 5 + r.IntN(150)
		files, ddl := randomCase(r, tables, r.IntN(3*tables))
		p := planOf(t, files, schemaOf(t, ddl), Options{Workers: 2 + r.IntN(15)})
		checkTasks(t, p.Schedule, files)
		checkTasks(t, p.WithoutKeys, files)
		checkOrder(t, p)
		excess := float64(p.Schedule.Length)/float64(p.Schedule.LowerBound) - 1
		sum, worst = sum+excess, max(worst, excess)
		sumFree += float64(p.WithoutKeys.Length)/float64(p.WithoutKeys.LowerBound) - 1
	}
	t.Logf("above the lower bound: %.1f%% on average, %.1f%% at worst, %.1f%% without keys", 100*sum/cases, 100*worst, 100*sumFree/cases)
	if !(sum/cases < 0.1 && sumFree/cases < 0.1) {
		t.Error("the average is not within 10%")
	}
}

func TestDiamondWithAFailedFile(t *testing.T) {
	files := []File{csvFile("top", 100_000), csvFile("left", 400_000), csvFile("right", 10), csvFile("low", 80_000)}
	schema := schemaOf(t, "left,top\nright,top\nlow,left\nlow,right\nside,right\n")
	p := planOf(t, files, schema, Options{})
	if got := fmt.Sprint(p.Waves, p.CriticalPath, p.Tables[0].MovementWeight, p.Schedule.LowerBound); got != "[[top] [left right] [low side]] [top left low] 580010 145003" {
		t.Error(got)
	}
	p = planOf(t, append(files, File{Path: "right_2", Error: "cut off"}), schema, Options{})
	for _, table := range p.Tables {
		if table.Incomplete != oneOf(table.Name, "top right") || (table.Size == nil) != oneOf(table.Name, "right side") {
			t.Errorf("%+v", table)
		}
	}
}

func TestCSVCellsStayText(t *testing.T) {
	var out strings.Builder
	if err := planOf(t, []File{csvFile("=1+1,x.csv", 2)}, nil, Options{}).Schedule.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	want := "1,0,2,\"'=1+1,x\",\"'=1+1,x.csv\",1,1,2,200\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Error(out.String())
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, size := range [][2]int{{375, 762}, {10_000, 20_000}} {
		files, ddl := randomCase(rand.New(rand.NewPCG(1, 1)), size[0], size[1])
		b.Run(fmt.Sprint(size[0], "tables"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				planOf(b, files, schemaOf(b, ddl), Options{Workers: 8})
			}
		})
	}
}
