package main

// Driving the web page in headless Chromium.

import (
	"context"
	"fmt"
	"iter"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/gridmarket-go/gridmarket/internal/browsertest"
)

type tab struct {
	t       *testing.T
	ctx     context.Context
	console iter.Seq2[chromedp.ConsoleMessage, error]
}

// newTab starts a browser that can reach only loopback, and saves downloads in a folder.
func newTab(t *testing.T, downloads string) *tab {
	ctx := browsertest.Start(t, chromedp.IgnoreCertErrors)
	b := &tab{t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1180, 800))
	b.console = chromedp.Console(ctx)
	saving := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads}
	if _, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, saving); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// shows returns once an element that is in view has those words.
func (b *tab) shows(selector, words string) {
	b.t.Helper()
	shown := false
	defer func() {
		if !shown {
			b.t.Log("the page says:\n" + evaluate[string](b, "document.body.innerText"))
		}
	}()
	eventually(b.t, selector+" shows "+words, func() bool {
		shown = evaluate[bool](b, "(window.found = [...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q))) != null", selector, words)
		return shown
	})
}

// press uses a link or a button from the keyboard.
func (b *tab) press(label string) {
	b.t.Helper()
	eventually(b.t, label+" has the focus", func() bool {
		b.shows("a, button", label)
		return evaluate[bool](b, "found.focus(), document.activeElement === found")
	})
	b.do(chromedp.KeyEvent("\r"))
}

// fill pastes text into a field, in place of what it has.
func (b *tab) fill(id, text string) {
	b.t.Helper()
	b.shows("#"+id, "")
	evaluate[bool](b, "found.focus(), found.select(), document.execCommand('insertText', false, %q)", text)
}

// checkWidth fails if the page would scroll sideways.
func (b *tab) checkWidth() {
	b.t.Helper()
	if !evaluate[bool](b, "document.documentElement.scrollWidth <= document.documentElement.clientWidth") {
		b.t.Errorf("%s is wider than the window", evaluate[string](b, "location.hash"))
	}
}

// checkConsole fails if anything has been written there.
func (b *tab) checkConsole() {
	b.t.Helper()
	evaluate[bool](b, "console.log('the end'), true")
	for message, err := range b.console {
		if err != nil {
			b.t.Fatal(err)
		} else if message.Text == "the end" {
			return
		}
		b.t.Errorf("the console says: %v", message)
	}
}
