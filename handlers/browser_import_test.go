package handlers

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestBrowserImportsBothAChosenFileAndPastedText(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.write("list.yml", "sources: [a.csv]")
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/import"))
	b.see(".preview", "Nothing changes until")
	b.drop(filepath.Join(a.dir, "list.yml"))
	b.see(".preview", "1 new")
	b.do(chromedp.SendKeys(chromedp.ID("yaml"), "sources: [later.csv]"))
	b.see(".preview", "2 new", "1 to check", "the pasted text from line 3", "Does not exist")
	b.click("#apply")
	b.see("main", "a.csv", "later.csv")
	b.expectQuietConsole()
}

func TestBrowserSaysThatAPathIsASourceAlready(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.add(`{"name": "First", "path": "a.csv"}`)
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL + "/sources/1/edit"))
	b.see(".preview", "Ada")
	b.await(`document.querySelectorAll(".preview .callout").length`, "0")

	b.do(chromedp.Navigate(a.http.URL+"/sources/new"), chromedp.SendKeys(chromedp.ID("path"), filepath.Join(a.dir, "a.csv")))
	b.see(".preview", "Ada", `The source "First" has the same path`)
	b.click(".actions .primary")
	b.see("body", `Added. The source "First" has the same path`)
	b.expectQuietConsole()
}

func TestBrowserReadsBothASchemaFileAndPastedText(t *testing.T) {
	a := newApp(t)
	a.addSource("orders.csv")
	a.write("schema.sql", "CREATE TABLE customers (id int);")
	b := a.signedInBrowser()
	b.do(chromedp.Navigate(a.http.URL+"/plan/schema"),
		chromedp.SetUploadFiles(chromedp.ID("file"), []string{filepath.Join(a.dir, "schema.sql")}),
		chromedp.SendKeys(chromedp.ID("schema"), "CREATE TABLE orders (id int);"))
	b.click(".form-card .primary")
	b.see("body", "Saved the schema")
	a.page("/api/v1/plan/schema", "customers", "orders")
}
