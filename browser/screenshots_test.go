package browser_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "write a picture of each view to this `folder`")

func scheme(name string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}})
		return err
	})
}

var (
	desktop = chromedp.EmulateViewport(1300, 900)
	phone   = chromedp.EmulateViewport(375, 760, chromedp.EmulateMobile, chromedp.EmulateTouch)
)

func TestEveryViewFitsADesktopAndAPhoneInLightAndDark(t *testing.T) {
	p := open(t, "")
	for _, view := range []string{"descent", "constraints", "data", "problem"} {
		p.click("nav [data-view=" + view + "]")
		for screen, size := range map[string]chromedp.Action[chromedp.Void]{"desktop": desktop, "phone": phone} {
			papers := map[string]bool{}
			for _, light := range []string{"light", "dark"} {
				p.act(size, scheme(light))
				papers[eval[string](p, `getComputedStyle(document.body).backgroundColor`)] = true
				if *screenshots != "" {
					p.check(os.WriteFile(filepath.Join(*screenshots, view+"-"+screen+"-"+light+".png"), get(p, chromedp.FullScreenshot(100)), 0o666))
				}
			}
			if len(papers) != 2 {
				t.Errorf("%s looks the same in light and dark", view)
			}
			if wide := eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); wide > 0 {
				t.Errorf("%s is %d pixels too wide for a %s", view, wide, screen)
			}
		}
	}
	const paper = `getComputedStyle(document.body).backgroundColor`
	dark := eval[string](p, paper)
	if p.press("#theme", " "); eval[string](p, paper) == dark {
		t.Error("the button does not switch to light")
	}
}

func TestNumbersKeepToTheirCells(t *testing.T) {
	p := open(t, "")
	for _, width := range []int64{1120, 1300, 1440} {
		p.act(chromedp.EmulateViewport(width, 900))
		const spilling = `[...document.querySelectorAll("[data-name=steps] td")].filter(cell => cell.scrollWidth > cell.clientWidth).length`
		if n := eval[int](p, spilling); n > 0 || len(p.rows("steps")) == 0 {
			t.Errorf("at %d pixels, %d numbers spill from the %d rows", width, n, len(p.rows("steps")))
		}
	}
}
