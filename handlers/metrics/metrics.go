// Package metrics serves /metrics in Prometheus's text format.
//
// It uses the format's own encoder and not client_golang, whose start-up every command would pay for.
package metrics

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// Register adds the route.
func Register(e *echo.Echo, service *app.Service) {
	e.GET("/metrics", func(c echo.Context) error {
		state, err := service.Metrics(c.Request().Context())
		if err != nil {
			return err
		}
		var all gauges
		all.addSources(state.Sources)
		all.addServer(state)
		all.addChannels(state.Channels)
		all.addSchedules(state.Schedules)
		var text bytes.Buffer
		for _, g := range all {
			if len(g.Metric) == 0 {
				continue // The encoder refuses it.
			}
			if _, err := expfmt.MetricFamilyToText(&text, g.MetricFamily); err != nil {
				return err
			}
		}
		return c.Blob(http.StatusOK, string(expfmt.NewFormat(expfmt.TypeTextPlain)), text.Bytes())
	})
}

func (all *gauges) addSources(sources []app.SourceMetrics) {
	var (
		records   = all.add("source_records", "Records in the source's current weight. Absent if it has none, or has failed.")
		size      = all.add("source_bytes", "Bytes in the source's current weight, as stored.")
		age       = all.add("source_age_seconds", "Time since the newest file of the latest counted delivery was written.")
		estimated = all.add("source_estimated", "1 if the records are an estimate, 0 if they are exact.")
		stale     = all.add("source_stale", "1 if the files have changed or gone since they were weighed, or a delivery is overdue.")
		inDoubt   = all.add("source_in_doubt", "1 if another plausible reading of a file gives other records.")
		failed    = all.add("source_failed", "1 if the source's last run failed, or some of its files did.")
		incidents = all.add("source_open_incidents", "The source's incidents that are neither acknowledged nor resolved.")
	)
	for _, s := range sources {
		of := labels("source", s.Name, "source_id", strconv.FormatInt(s.ID, 10), "group", s.Group)
		failed.setFlag(of, s.Failed)
		incidents.set(of, float64(s.OpenIncidents))
		if s.Weight.Figures != nil {
			records.set(of, float64(s.Weight.Records))
			size.set(of, float64(s.Weight.Bytes))
			estimated.setFlag(of, !s.Weight.Exact)
			stale.setFlag(of, s.Weight.Stale != "")
			inDoubt.setFlag(of, s.Weight.InDoubt())
		}
		if !s.DeliveredAt.IsZero() {
			age.set(of, max(0, time.Since(s.DeliveredAt).Round(time.Second).Seconds()))
		}
	}
}

func (all *gauges) addServer(state app.Metrics) {
	incidents := all.add("open_incidents", "Incidents that are neither acknowledged nor resolved.")
	for _, kind := range feed.Kinds {
		incidents.set(labels("kind", string(kind)), float64(state.OpenIncidents[kind]))
	}
	runs := all.add("queue_runs", "Runs that have not ended.")
	for _, phase := range []app.Phase{app.PhaseQueued, app.PhaseWaiting, app.PhaseEstimating, app.PhaseCounting} {
		runs.set(labels("phase", string(phase)), float64(state.ActiveRuns[phase]))
	}
}

func (all *gauges) addChannels(channels []app.Channel) {
	backlog := all.add("channel_backlog_events", "Events that the channel has yet to send.")
	undelivered := all.add("channel_undelivered_messages", "Messages that the receiver refused, and that were set aside.")
	failing := all.add("channel_failing", "1 if the channel's last attempt failed.")
	for _, c := range channels {
		of := labels("channel", c.Name, "channel_id", strconv.FormatInt(c.ID, 10))
		backlog.set(of, float64(c.Waiting))
		undelivered.set(of, float64(c.Undelivered))
		failing.setFlag(of, !c.FailingSince.IsZero())
	}
}

func (all *gauges) addSchedules(schedules []app.Schedule) {
	failed := all.add("schedule_failed", "1 if the schedule made no report the last time that it ran.")
	for _, s := range schedules {
		if s.Last != nil {
			failed.setFlag(labels("schedule", s.Name(), "schedule_id", strconv.FormatInt(s.ID, 10)), s.Last.State == app.ScheduleFailed)
		}
	}
}

// gauges are written in the order in which they were added.
type gauges []gauge

type gauge struct{ *dto.MetricFamily }

func (all *gauges) add(name, help string) gauge {
	g := gauge{&dto.MetricFamily{Name: new("weighbridge_" + name), Help: &help, Type: dto.MetricType_GAUGE.Enum()}}
	*all = append(*all, g)
	return g
}

func (g gauge) set(labels []*dto.LabelPair, value float64) {
	g.Metric = append(g.Metric, &dto.Metric{Label: labels, Gauge: &dto.Gauge{Value: &value}})
}

func (g gauge) setFlag(labels []*dto.LabelPair, isSet bool) {
	if isSet {
		g.set(labels, 1)
	} else {
		g.set(labels, 0)
	}
}

// labels takes names and values in turn.
func labels(texts ...string) (pairs []*dto.LabelPair) {
	for i := 0; i < len(texts); i += 2 {
		// One byte that is not UTF-8, as in a file's name, would fail the whole scrape.
		pairs = append(pairs, &dto.LabelPair{Name: &texts[i], Value: new(strings.ToValidUTF8(texts[i+1], "\uFFFD"))})
	}
	return pairs
}
