package request

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
)

// IncidentFilter reads the parameters that choose incidents.
func IncidentFilter(query url.Values) (app.IncidentFilter, error) {
	filter, err := app.ParseIncidentFilter(query.Get("kind"), strings.Join(query["state"], ","))
	filter.Sources = app.Filter{Search: strings.TrimSpace(query.Get("q")), Group: query.Get("group")}
	filter.SourceID = ParseID(query.Get("source_id"))
	if query.Get("source_id") != "" && filter.SourceID < 1 {
		err = cmp.Or[error](err, &app.InvalidError{Field: "source_id", Message: "source_id must be the number of a source"})
	}
	return filter, err
}
