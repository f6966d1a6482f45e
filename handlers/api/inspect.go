package api

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net/http"
	"path/filepath"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
)

func (h handler) getColumns(c echo.Context) error {
	found, err := h.app.Columns(c.Request().Context(), request.ID(c), c.QueryParam("file"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, found)
}

func (h handler) weighKeys(c echo.Context) error {
	n, err := request.Number(c, "limit", request.DefaultKeys, 1, maxPageLimit)
	if err != nil {
		return err
	}
	weights, err := h.app.WeighKeys(c.Request().Context(), request.ID(c), c.QueryParam("column"), n)
	if err != nil {
		return err
	}
	weights.Heaviest = append([]blocks.KeyWeight{}, weights.Heaviest...) // never null
	return c.JSON(http.StatusOK, weights)
}

func (h handler) adviseBlocks(c echo.Context) error {
	budget, err := request.Budget(c)
	if err != nil {
		return err
	}
	advice, err := h.app.AdviseBlocks(c.Request().Context(), request.ID(c), c.QueryParam("file"), budget)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, advice)
}

// listBlocks sends nothing until the whole list is known, since a change to the file voids all of it.
func (h handler) listBlocks(c echo.Context) error {
	format, file := c.QueryParam("format"), c.QueryParam("file")
	records, err := request.Number(c, "records", 0, 1, math.MaxInt)
	if err := cmp.Or(err, app.OneOf("format", format, []string{"json", "csv"})); err != nil {
		return err
	}
	cut, err := h.app.CutBlocks(c.Request().Context(), request.ID(c), file, int64(records))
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
