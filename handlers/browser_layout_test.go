package handlers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
)

// layoutFaults lists the text that its box or an outer one cuts off, figures that run together,
// buttons in the margin, and words of the test's file names that are broken across lines. Paths and
// the names on a timeline's bars may lose their start, which an ellipsis marks.
const layoutFaults = `(() => {
	const faults = [], main = document.querySelector("main");
	const boxesOf = (node, from, to) => {
		const range = new Range();
		range.setStart(node, from);
		range.setEnd(node, to);
		return [...range.getClientRects()].filter(({width}) => width > 0);
	};
	const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
	for (let node; node = texts.nextNode();) {
		const parent = node.parentElement, text = node.data.trimEnd();
		if (!text || !parent.checkVisibility() || parent.closest(".visually-hidden, select, textarea")) continue;
		const boxes = boxesOf(node, parent.closest(".path, .bar-name") ? text.length - 1 : 0, text.length);
		for (let outer = parent; outer; outer = outer.parentElement) {
			if (getComputedStyle(outer).overflowX === "visible" && !outer.matches("html, td, th, .panel, .report")) continue;
			const {left, right} = outer.getBoundingClientRect();
			if (boxes.some((box) => box.left < left - 1 || box.right > right + 1)) faults.push("cut: " + text);
		}
		for (const word of text.matchAll(/vendor|orders|export/g)) {
			const lines = new Set(boxesOf(node, word.index, word.index + word[0].length).map(({top}) => top));
			if (parent.closest("th") && lines.size > 1) faults.push("broken: " + text);
		}
	}
	const textBox = (cell) => {
		const range = new Range();
		range.selectNodeContents(cell);
		return range.getBoundingClientRect();
	};
	for (const cell of main.querySelectorAll(".figures td.figure + td.figure")) {
		const gap = textBox(cell).left - textBox(cell.previousElementSibling).right;
		if (cell.checkVisibility() && gap < 6) faults.push("touches the figure before it: " + cell.innerText);
	}
	const margin = main.getBoundingClientRect().right - parseFloat(getComputedStyle(main).paddingRight);
	for (const button of main.querySelectorAll("button:not(.visually-hidden), .button")) {
		if (button.getBoundingClientRect().right > margin + 1) faults.push("in the margin: " + button.textContent);
	}
	return [...new Set(faults)];
})()`

func (b *tab) expectNothingCut(page string) {
	b.t.Helper()
	for _, width := range []int64{390, 700, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		for _, fault := range must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](layoutFaults))) {
			b.t.Errorf("%s at %d px: %s", page, width, fault)
		}
	}
}

func TestBrowserShowsNamesAndFiguresWholeAtEveryWidth(t *testing.T) {
	const name = "vendor_orders_export_northern_region_2026-12-2%d.csv"
	a := newApp(t)
	for day := range 2 {
		a.write(fmt.Sprintf("in/"+name, day), table("id,name", 400_000+day))
		a.weigh(a.add(fmt.Sprintf(`{"path": "in/`+name+`", "group": "Loads of 2026-12-2%d"}`, day, day)), app.Both)
	}
	a.freeze("", "")
	a.write(fmt.Sprintf("in/"+name, 0), table("id,name", 410_000))
	a.weigh(1, app.Both)
	a.weigh(a.addSource("in"), app.Both)
	frozen := a.freeze("", "")
	link := decode[api.Report](a.expect(200, "POST", frozen+"/share", "").body).ShareURL
	download := filepath.Join(t.TempDir(), "report.html")
	a.check(os.WriteFile(download, []byte(a.page(frozen+"/download?format=html")), 0o600))

	b := a.signedInBrowser()
	for _, path := range []string{"/?q=vendor", "/compare", "/sources/1", "/sources/3", "/plan", "/reports", "/reports/2", "/browse?path=in"} {
		b.do(chromedp.Navigate(a.http.URL + path))
		b.expectNothingCut(path)
	}
	for _, address := range []string{link, "file://" + download} {
		b.do(chromedp.Navigate(address))
		b.see(".report", fmt.Sprintf(name, 1), "400,000", "410,000")
		b.expectNothingCut(address)
	}
	for _, page := range []struct{ path, press, answer string }{
		{"/sources/1", ".keys .primary", "#key-weights table"},
		{"/plan/blocks", "#blocks .primary", "#advice table"},
	} {
		b.do(chromedp.Navigate(a.http.URL + page.path))
		b.click(page.press)
		b.see(page.answer, "Records")
		b.expectNothingCut(page.answer)
	}
	b.do(chromedp.Navigate(a.http.URL + reconcilePath))
	b.do(chromedp.SendKeys(chromedp.ID("counts"), strings.TrimSuffix(fmt.Sprintf(name, 0), ".csv")+",1200000000"))
	b.click(".form-card .primary")
	b.see("#reconciliation", "1,200,000,000")
	b.expectNothingCut(reconcilePath)
}
