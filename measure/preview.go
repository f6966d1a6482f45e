package measure

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/format"
)

// FilePreview is the start of the first table of a location.
type FilePreview struct {
	format.Preview
	// Files is how many files the location names.
	Files int `json:"files"`
}

// Preview reads only the start of the first file that a location names, or of its first member or
// sheet. Its errors are those of [Count].
func Preview(ctx context.Context, location string, opts Options) (FilePreview, error) {
	j, err := newJob(opts)
	if err != nil {
		return FilePreview{}, err
	}
	return untilCancelled(ctx, func() FilePreview {
		files := j.list(ctx, location)
		first, p := &files[0], FilePreview{Files: len(files)}
		var v format.Visitor
		v.Table = func(ctx context.Context, in *format.Input, t format.Table) (format.Result, error) {
			preview, err := t.Preview(ctx)
			if err == nil {
				p.Preview = preview
				in.Describe(&p.Outcome)
				v.Stop()
			}
			return format.Result{}, err
		}
		results, err := j.visitInOrder(ctx, first, &v)
		if v.Stopped() {
			p.Outcome = first.Label(p.Outcome)
		} else {
			p.Outcome = label(first, results, err)[0].Outcome // No table could be read.
		}
		return p
	})
}
