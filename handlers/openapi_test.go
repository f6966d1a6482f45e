package handlers

import (
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/weighbridge/weighbridge/handlers/api"
)

const apiRoot = "/api/v1"

var specification = sync.OnceValue(func() *openapi3.T { return must(openapi3.NewLoader().LoadFromData(api.OpenAPI)) })

func specifiedPath(route string) string {
	return strings.ReplaceAll(strings.TrimPrefix(route, apiRoot), ":id", "{id}")
}

func TestTheOpenAPIFileHasJustTheRoutes(t *testing.T) {
	a := newApp(t)
	a.check(specification().Validate(t.Context()))
	var specified, routed []string
	for path, item := range specification().Paths.Map() {
		for method := range item.Operations() {
			specified = append(specified, method+" "+path)
		}
	}
	for _, route := range a.server.echo.Routes() {
		if strings.HasPrefix(route.Path, apiRoot) {
			routed = append(routed, route.Method+" "+specifiedPath(route.Path))
		}
	}
	for _, call := range slices.Concat(specified, routed) {
		inFile, served := slices.Contains(specified, call), slices.Contains(routed, call)
		if inFile != served {
			t.Errorf("%s: in openapi.yaml %t, served %t", call, inFile, served)
		}
	}
	a.page(apiRoot+"/openapi.yaml", "openapi: 3")
}

// contradiction holds an answer to the OpenAPI file. Every call that a test makes goes through it.
func (a *testServer) contradiction(request *http.Request, got reply) error {
	if !strings.HasPrefix(request.URL.Path, apiRoot) {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
	if got.status >= http.StatusBadRequest {
		return specification().Components.Schemas["Error"].Value.VisitJSON(decode[any](got.body))
	}
	c := a.server.echo.NewContext(request, nil)
	a.server.echo.Router().Find(request.Method, request.URL.Path, c)
	item := specification().Paths.Value(specifiedPath(c.Path()))
	if item == nil || item.GetOperation(request.Method) == nil {
		return fmt.Errorf("%s is not specified", c.Path())
	}
	response := item.GetOperation(request.Method).Responses.Status(got.status)
	switch {
	case response == nil:
		return fmt.Errorf("status %d is not specified", got.status)
	case got.body == "" && len(response.Value.Content) == 0:
		return nil
	case response.Value.Content[mediaType] == nil:
		return fmt.Errorf("type %q is not specified", mediaType)
	case mediaType == "application/json":
		return response.Value.Content[mediaType].Schema.Value.VisitJSON(decode[any](got.body))
	default:
		return nil
	}
}

func TestTheAPIDoesWhatTheListsButtonsDo(t *testing.T) {
	a := newApp(t)
	run, records := a.startHeld()
	a.expect(204, "POST", apiRoot+"/runs/cancel", "")
	a.page(runPath(run.ID), `"state":"cancelled"`)
	a.page(apiRoot+"/summary", `"attention":{"sources":1,"failed":0,"stopped":1,`)
	a.page("/", `href="/?status=stopped">1 stopped`)
	a.fs.open()
	a.weighMany("", "")
	a.page(apiRoot+"/comparisons", fmt.Sprintf(`"name":"large.csv","records":%d`, records))
	a.expect(204, "POST", apiRoot+"/sources/group", `{"ids": [1], "group": "big"}`)
	a.expect(400, "POST", apiRoot+"/sources/group", `{"ids": [1]}`)
	a.page(apiRoot+"/groups", `{"name":"big","sources":1}`)
	a.expect(202, "POST", apiRoot+"/samples", "")
	eventually(t, func() (bool, any) {
		summary := decode[api.Summary](a.page(apiRoot + "/summary"))
		return summary.Sources == 8, summary
	})
}
