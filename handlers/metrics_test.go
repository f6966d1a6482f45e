package handlers

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/weighbridge/weighbridge/measure/app"
)

const awkwardName = `a "b" \n {c="d"} 1 # Größe\`

// scrape returns the samples by name, and then by the value of their first label.
func (a *testServer) scrape() map[string]map[string]float64 {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	samples := map[string]map[string]float64{}
	for name, family := range must(parser.TextToMetricFamilies(strings.NewReader(a.page("/metrics")))) {
		short, ok := strings.CutPrefix(name, "weighbridge_")
		if !ok {
			a.t.Errorf("%s has no prefix", name)
		}
		samples[short] = map[string]float64{}
		for _, metric := range family.GetMetric() {
			samples[short][metric.GetLabel()[0].GetValue()] = metric.GetGauge().GetValue()
		}
	}
	return samples
}

// addMeasuredStates gives a source in each state that the metrics tell apart, a channel and a schedule that has failed.
func (a *testServer) addMeasuredStates() {
	for _, name := range []string{"exact.csv", "stale.csv", "gone.csv", "part/a.csv"} {
		a.write(name, smallCSV)
	}
	a.write("empty.csv", "id,name\n")
	a.write("part/cut.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"cut of")
	a.writeLarge("large.csv", 1)
	written := time.Now().Add(-time.Hour)
	a.check(os.Chtimes(filepath.Join(a.dir, "exact.csv"), written, written))
	a.weigh(a.add(fmt.Sprintf(`{"path": "exact.csv", "name": %q, "group": "g"}`, awkwardName)), app.Both)
	a.weigh(a.addSource("large.csv"), app.EstimateOnly)
	stale, gone := a.addSource("stale.csv"), a.add(`{"path": "gone.csv", "expect": {"min_records": 1}}`)
	for _, id := range []int64{stale, gone, a.addSource("part"), a.addSource("empty.csv")} {
		a.weigh(id, app.Both)
	}
	a.write("stale.csv", table("id,name", 9))
	a.freeze("", "") // A report lists the files.
	a.check(os.Remove(filepath.Join(a.dir, "gone.csv")))
	a.weigh(gone, app.Both)
	a.write("waiting.csv", smallCSV)
	waiting := a.startRun(a.add(`{"path": "waiting.csv", "landing": {"marker": "done"}}`), app.Both)
	eventually(a.t, func() (bool, any) { return a.run(waiting).State == app.Waiting, nil })

	a.addScheduleReceiver("webhook")
	a.addSchedule(`{"cron": "@yearly", "group": "g", "title": "Yearly"}`)
	a.expect(http.StatusNoContent, "POST", apiRoot+"/sources/group", `{"ids": [1], "group": ""}`)
	a.runSchedule(1)
}

func TestMetricsNeverGiveAZeroForAFailure(t *testing.T) {
	a := newApp(t)
	a.addMeasuredStates()
	got := a.scrape()
	estimate := float64(a.source(2).Current.Records)
	for name, want := range map[string]map[string]float64{
		"source_records":         {awkwardName: 3, "large.csv": estimate, "stale.csv": 3, "empty.csv": 0},
		"source_estimated":       {awkwardName: 0, "large.csv": 1, "stale.csv": 0, "empty.csv": 0},
		"source_stale":           {awkwardName: 0, "large.csv": 0, "stale.csv": 1, "empty.csv": 0},
		"source_failed":          {awkwardName: 0, "large.csv": 0, "stale.csv": 0, "empty.csv": 0, "gone.csv": 1, "part": 1, "waiting.csv": 0},
		"source_open_incidents":  {awkwardName: 0, "large.csv": 0, "stale.csv": 0, "empty.csv": 0, "gone.csv": 1, "part": 0, "waiting.csv": 0},
		"queue_runs":             {"queued": 0, "waiting": 1, "estimating": 0, "counting": 0},
		"channel_backlog_events": {"Reports": 0},
		"schedule_failed":        {"Yearly": 1},
	} {
		if fmt.Sprint(got[name]) != fmt.Sprint(want) {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
	size, age := got["source_bytes"], got["source_age_seconds"]
	if len(size) != 4 || size[awkwardName] != float64(len(smallCSV)) || got["open_incidents"]["failed"] != 1 {
		t.Errorf("the bytes are %v, and the incidents %v", size, got["open_incidents"])
	}
	if len(age) != 3 || age[awkwardName] < 3600 || age[awkwardName] > 7200 {
		t.Errorf("the ages are %v", age)
	}
	// Prometheus would follow a redirect to the sign-in page, and report that it cannot parse it.
	if refused := a.anonymous("GET", "/metrics", ""); refused.status != http.StatusUnauthorized {
		t.Errorf("with no token: %d", refused.status)
	}
}

func promtool(t *testing.T, stdin string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs promtool")
	}
	command := exec.CommandContext(t.Context(), "promtool", args...)
	command.Stdin = strings.NewReader(stdin)
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, out)
	}
}

func TestPromtoolAcceptsTheMetricsAndTheDocs(t *testing.T) {
	a := newApp(t)
	promtool(t, a.page("/metrics"), "check", "metrics")
	a.addMeasuredStates()
	served, docs := a.page("/metrics"), string(must(os.ReadFile("../docs/operations.md")))
	promtool(t, served, "check", "metrics")

	for _, block := range regexp.MustCompile("(?s)```yaml\n# (\\S+\\.yml)\n(.*?)```").FindAllStringSubmatch(docs, -1) {
		a.write(block[1], block[2])
		for _, name := range regexp.MustCompile(`weighbridge_\w+`).FindAllString(block[2], -1) {
			if !strings.Contains(served, "\n"+name+"{") {
				t.Errorf("%s uses %s, which is not served", block[1], name)
			}
		}
	}
	a.write("weighbridge.token", testToken)
	promtool(t, "", "check", "config", filepath.Join(a.dir, "prometheus.yml"))
	for name := range a.scrape() {
		if !strings.Contains(docs, "`"+name+"`") {
			t.Errorf("the docs do not have %s", name)
		}
	}
}

func BenchmarkMetrics(b *testing.B) {
	a := newApp(b)
	a.fill(5000, 1)
	for b.Loop() {
		b.ReportMetric(float64(len(a.page("/metrics"))), "bytes")
	}
}
