package handlers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// tab is a tab of a real Chromium.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	frames   []string
	problems []string
	requests []string
}

func findChromium(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("Chromium is not on the PATH, and CI must run the browser tests")
	}
	t.Skip("Chromium is not on the PATH")
	return ""
}

// browser starts Chromium with one tab.
func (a *testServer) browser(further ...chromedp.ExecAllocatorOption) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(a.t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), append(options, further...)...)
	a.t.Cleanup(cancel)
	return newTab(allocator, a.t)
}

func newTab(parent context.Context, t testing.TB) *tab {
	ctx, cancel := chromedp.NewContext(parent)
	t.Cleanup(cancel)
	b := &tab{t: t, ctx: ctx}
	if err := chromedp.Listen(ctx, b.note); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventWebSocketFrameReceived:
		b.frames = append(b.frames, string(e.Response.PayloadData))
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *network.EventWebSocketCreated:
		b.requests = append(b.requests, strings.Replace(e.URL, "ws", "http", 1))
	case *runtime.EventConsoleAPICalled:
		b.problems = append(b.problems, fmt.Sprint("console.", e.Type, " was called"))
	case *runtime.EventExceptionThrown:
		b.problems = append(b.problems, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			b.problems = append(b.problems, e.Entry.Text)
		}
	}
}

// received is every websocket message so far.
func (b *tab) received() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.frames, "")
}

func (b *tab) awaitFrame(text string) {
	b.t.Helper()
	eventually(b.t, func() (bool, any) { return strings.Contains(b.received(), text), "no message with " + text })
}

// expectQuietConsole fails on an exception, a broken policy or a failed request.
func (b *tab) expectQuietConsole() {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, problem := range b.problems {
		b.t.Errorf("console: %s", problem)
	}
}

func (b *tab) expectRequestsOnlyTo(server string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.requests) == 0 {
		b.t.Error("no request was seen")
	}
	for _, address := range b.requests {
		// Chromium draws some of its own controls with data: images.
		if !strings.HasPrefix(address, server+"/") && !strings.HasPrefix(address, "data:") {
			b.t.Errorf("a request went to %s", address)
		}
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	_, err := chromedp.Call(ctx, page.BringToFront, struct{}{})
	for err == nil && len(steps) > 0 {
		err = chromedp.Do(ctx, steps[0])
		if err == nil {
			steps = steps[1:]
		} else if strings.Contains(err.Error(), "Could not find node with given id") {
			err = nil // Chromium numbers a page's nodes anew when it has loaded, so the step must look again.
		}
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector), chromedp.NodeVisible))
}

// await waits for the value of a JavaScript expression to hold each of the texts.
func (b *tab) await(expression string, texts ...string) {
	b.t.Helper()
	eventually(b.t, func() (bool, any) {
		// An error is the page being replaced.
		value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		for _, text := range texts {
			if !strings.Contains(value, text) {
				return false, fmt.Sprintf("no %q in %s, which is %q (%v)", text, expression, value, err)
			}
		}
		return true, nil
	})
}

// see waits for an element to show each of the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.readyState === 'complete' && document.querySelector(%q)?.innerText.replace(/\\s+/g, ' ')", selector), texts...)
}
