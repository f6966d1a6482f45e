package handlers

import (
	"context"
	"fmt"
	"net/url"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func (s *Server) loadSource(ctx context.Context, query url.Values, now app.Snapshot) (web.Page, error) {
	standing, err := s.config.Store.Standing(ctx, parseID(query.Get("id")))
	if err != nil {
		return web.Page{}, err
	}
	path := web.SourceURL(standing.ID)
	detail := sourcepage.Detail{Source: standing.Source, Status: sourcepage.NewStatus(standing.Source, standing.LastRun, standing.Weighing, now)}
	if err := s.loadFiles(ctx, &detail, path, query); err != nil {
		return web.Page{}, err
	}
	total, err := s.config.Store.RunCount(ctx, standing.ID)
	if err != nil {
		return web.Page{}, err
	}
	history := sourcepage.History{Snapshot: now, Pager: newPager(path, query, "runs", runsPerPage, total)}
	if history.Deliveries, err = s.loadDeliveries(ctx, standing, query); err != nil {
		return web.Page{}, err
	}
	history.Runs, err = s.config.Store.History(ctx, standing.ID, pageOf(history.Pager))
	return web.Page{Title: standing.Name, Section: web.SourcesSection, Content: sourcepage.SourcePage(detail, history)}, err
}

func (s *Server) loadDeliveries(ctx context.Context, standing app.SourceStatus, query url.Values) (sourcepage.Deliveries, error) {
	total, err := s.config.Store.DeliveryCount(ctx, standing.ID)
	d := sourcepage.Deliveries{DeliveryHealth: standing.DeliveryHealth, Pager: newPager(web.SourceURL(standing.ID), query, "deliveries", deliveriesPerPage, total)}
	if err == nil {
		d.Charted, err = s.config.Store.Deliveries(ctx, standing.ID, app.Page{Limit: deliveriesCharted})
	}
	if err == nil {
		d.Listed, err = s.config.Store.Deliveries(ctx, standing.ID, pageOf(d.Pager))
	}
	return d, err
}

func (s *Server) loadRun(ctx context.Context, query url.Values, now app.Snapshot) (web.Page, error) {
	run, err := s.config.Store.Run(ctx, parseID(query.Get("id")))
	if err != nil {
		return web.Page{}, err
	}
	source, err := s.config.Store.Source(ctx, run.SourceID)
	if err != nil {
		return web.Page{}, err
	}
	detail := sourcepage.Detail{Source: source, Status: sourcepage.NewStatus(source, &run, run.Weighing, now)}
	err = s.loadFiles(ctx, &detail, web.RunURL(run.ID), query)
	title := fmt.Sprintf("%s, run %d", source.Name, run.ID)
	return web.Page{Title: title, Section: web.SourcesSection, Content: sourcepage.RunPage(detail)}, err
}

func (s *Server) loadFiles(ctx context.Context, d *sourcepage.Detail, path string, query url.Values) error {
	switch {
	case d.Count != nil:
		d.FilePager = newPager(path, query, "files", filesPerPage, d.Count.Total.Files)
		files, err := s.config.Store.CountedFiles(ctx, d.Count.RunID, pageOf(d.FilePager))
		if err != nil {
			return err
		}
		for _, file := range files {
			d.Files = append(d.Files, sourcepage.File{Outcome: file.Outcome, Figures: file.Figures(), Counted: true, Density: file.Density})
		}
	case d.Estimate != nil:
		d.FilePager = newPager(path, query, "files", filesPerPage, d.Estimate.Total.Files)
		files, err := s.config.Store.EstimatedFiles(ctx, d.Estimate.RunID, pageOf(d.FilePager))
		if err != nil {
			return err
		}
		for _, file := range files {
			d.Files = append(d.Files, sourcepage.File{Outcome: file.Outcome, Figures: file.Figures(), Unopened: file.Unopened})
		}
	}
	d.Select(clampedNumber(query.Get("file"), 0, filesPerPage))
	return nil
}
