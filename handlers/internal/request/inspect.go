package request

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// DefaultKeys is how many of a column's heaviest values are shown.
const DefaultKeys = 20

const maxOverhead = 1000

// NoTimeLimit lifts the server's time limit from a route that reads whole files. Such a read ends when
// its client leaves.
func NoTimeLimit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := http.NewResponseController(c.Response()).SetWriteDeadline(time.Time{}); err != nil {
			return err
		}
		return next(c)
	}
}

// decimalComma matches "1,5 GB", which would be parsed without its comma, as ten times too large.
var decimalComma = regexp.MustCompile(`,\d{0,2}(\D|$)`)

// Budget reads the memory, overhead and workers for which to recommend a size of block.
func Budget(c echo.Context) (blocks.Budget, error) {
	text := strings.TrimSpace(c.QueryParam("memory"))
	memory, err := humanize.ParseBytes(text)
	if err != nil || memory < 1 || memory > math.MaxInt64 || decimalComma.MatchString(text) {
		const message = "give the memory as a size, such as 512 MB or 1.5 GiB"
		return blocks.Budget{}, &app.InvalidError{Field: "memory", Message: message}
	}
	overhead, err := strconv.ParseFloat(cmp.Or(c.QueryParam("overhead"), "1"), 64)
	inRange := overhead >= 1 && overhead <= maxOverhead // NaN is not.
	if err != nil || !inRange {
		message := fmt.Sprintf("overhead must be a number from 1 to %d", maxOverhead)
		return blocks.Budget{}, &app.InvalidError{Field: "overhead", Message: message}
	}
	workers, err := Number(c, "workers", 1, 1, plan.MaxWorkers)
	return blocks.Budget{MemoryBytes: int64(memory), Workers: int64(workers), Overhead: overhead}, err
}
