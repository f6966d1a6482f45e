package handlers

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/planpage"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

const (
	keysShown   = 20
	maxOverhead = 1000
)

// patient lifts the server's time limit from a route that reads whole files. The read ends when its
// client leaves.
func patient(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := http.NewResponseController(c.Response()).SetWriteDeadline(time.Time{}); err != nil {
			return err
		}
		return next(c)
	}
}

// answerInquiry sends the page's script the answer alone, and a browser with no script a page of it.
func answerInquiry(c echo.Context, title string, section web.Section, answer templ.Component, err error) error {
	if err != nil {
		status, body := explain(err)
		if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
			return err
		}
		answer = web.ErrorMessage(body.Error)
	}
	if wantsJSON(c.Request()) {
		return renderPart(c, http.StatusOK, answer)
	}
	return render(c, http.StatusOK, web.Page{Title: title, Section: section, Content: web.ResultPage(title, answer)})
}

func (s *Server) showKeys(c echo.Context) error {
	weights, err := s.config.App.WeighKeys(c.Request().Context(), pathID(c), c.QueryParam("column"), keysShown)
	return answerInquiry(c, "Weight by key", web.SourcesSection, sourcepage.KeyChart(weights), err)
}

func (s *Server) apiKeys(c echo.Context) error {
	n, err := queryNumber(c, "limit", keysShown, 1, maxPageLimit)
	if err != nil {
		return err
	}
	weights, err := s.config.App.WeighKeys(c.Request().Context(), pathID(c), c.QueryParam("column"), n)
	if err != nil {
		return err
	}
	weights.Heaviest = append([]blocks.KeyWeight{}, weights.Heaviest...)
	return c.JSON(http.StatusOK, weights)
}

// decimalComma is in "1,5 GB", which would lose its comma and be ten times too large.
var decimalComma = regexp.MustCompile(`,\d{0,2}(\D|$)`)

func readBudget(c echo.Context) (budget blocks.Budget, err error) {
	text := strings.TrimSpace(c.QueryParam("memory"))
	memory, err := humanize.ParseBytes(text)
	if err != nil || memory < 1 || memory > math.MaxInt64 || decimalComma.MatchString(text) {
		return budget, &app.InvalidError{Field: "memory", Message: "give the memory as a size, such as 512 MB or 1.5 GiB"}
	}
	overhead, err := strconv.ParseFloat(cmp.Or(c.QueryParam("overhead"), "1"), 64)
	if inRange := overhead >= 1 && overhead <= maxOverhead; err != nil || !inRange {
		return budget, &app.InvalidError{Field: "overhead", Message: fmt.Sprintf("overhead must be a number from 1 to %d", maxOverhead)}
	}
	workers, err := queryNumber(c, "workers", 1, 1, plan.MaxWorkers)
	return blocks.Budget{MemoryBytes: int64(memory), Workers: int64(workers), Overhead: overhead}, err
}

func (s *Server) advise(c echo.Context, sourceID int64, file string) (blocks.Advice, error) {
	budget, err := readBudget(c)
	if err != nil {
		return blocks.Advice{}, err
	}
	return s.config.App.AdviseBlocks(c.Request().Context(), sourceID, file, budget)
}

func (s *Server) showAdvice(c echo.Context) error {
	id, file, _ := strings.Cut(c.QueryParam("of"), ":")
	advice, err := s.advise(c, parseID(id), file)
	return answerInquiry(c, "Blocks", web.PlanSection, planpage.BlockAdviceTable(planpage.BlockAdvice{Advice: advice, SourceID: parseID(id), File: file}), err)
}

func (s *Server) apiAdvice(c echo.Context) error {
	advice, err := s.advise(c, pathID(c), c.QueryParam("file"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, advice)
}

// apiBlocks sends nothing until the whole list is known, since a change to the file voids all of it.
func (s *Server) apiBlocks(c echo.Context) error {
	format, file := c.QueryParam("format"), c.QueryParam("file")
	records, err := queryNumber(c, "records", 0, 1, math.MaxInt)
	if err := cmp.Or(err, oneOf("format", format, []string{"json", "csv"})); err != nil {
		return err
	}
	cut, err := s.config.App.CutBlocks(c.Request().Context(), pathID(c), file, int64(records))
	if err != nil {
		return err
	}
	offerDownload(c, filepath.Base(file)+" blocks", cmp.Or(format, "json"))
	if format != "csv" {
		return c.JSON(http.StatusOK, map[string][]blocks.Block{"blocks": cut})
	}
	table := bytes.NewBufferString("offset,bytes,records\n")
	for _, block := range cut {
		fmt.Fprintf(table, "%d,%d,%d\n", block.Offset, block.Bytes, block.Records)
	}
	return c.Blob(http.StatusOK, csvType, table.Bytes())
}
