package planpage

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// maxFilesOffered limits the Blocks tab's list of files, which has the largest first.
const maxFilesOffered = 300

// cuttableFiles lists the files that can be split at byte offsets, for the Blocks tab's select.
func (p View) cuttableFiles() (files []web.SelectOption) {
	all := slices.DeleteFunc(app.LoadFiles(p.Sources), func(f app.LoadFile) bool { return !f.CanCut })
	slices.SortStableFunc(all, func(a, b app.LoadFile) int { return cmp.Compare(b.UnpackedBytes, a.UnpackedBytes) })
	for _, file := range all[:min(len(all), maxFilesOffered)] {
		short := shortPath(file.Path)
		files = append(files, web.SelectOption{
			Value: fmt.Sprintf("%d:%s", file.SourceID, file.Path),
			// The name comes first, since a narrow select shows only the start.
			Label: fmt.Sprintf("%s (%s) in %s", path.Base(short), wording.Size(file.UnpackedBytes), path.Dir(short)),
		})
	}
	return files
}

// shortPath keeps only the file's name and its parent folder.
func shortPath(whole string) string {
	parts := strings.FieldsFunc(whole, func(r rune) bool { return r == '/' || r == '\\' })
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// BlockAdvice holds the candidate block sizes for one file of a source.
type BlockAdvice struct {
	blocks.Advice
	SourceID int64
	File     string
	// Warning is a sentence, set unless the files are known to have landed.
	Warning string
}

func (a BlockAdvice) offsetsURL(c blocks.Choice, format string) string {
	return web.WithQuery(url.URL{Path: web.DownloadRoot + web.SourceURL(a.SourceID) + "/blocks"},
		"file", a.File, "records", strconv.FormatInt(c.Records, 10), "format", format)
}

func (a BlockAdvice) memoryAxisMax() int64 {
	return max(a.Budget.MemoryBytes, a.Choices[len(a.Choices)-1].MemoryBytes)
}

func (a BlockAdvice) budgetBadge(c blocks.Choice) web.Badge {
	switch {
	case a.Recommended != nil && c == *a.Recommended:
		return web.Badge{Label: "Recommended", Tone: "good"}
	case c.Fits:
		return web.Badge{Label: "Fits", Tone: "idle"}
	default:
		return web.Badge{Label: "Over budget", Tone: "warn"}
	}
}

func joinWithArrows(names []string) string { return strings.Join(names, " → ") }
