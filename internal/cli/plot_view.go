package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/chart"
)

// viewFlags are how a user changes the picture of --plot.
type viewFlags struct {
	title, font string
	panels      []string
	x, y        vector
}

func (v *viewFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&v.title, "title", "", "the picture's `title`")
	flags.StringSliceVar(&v.panels, "panel", nil, "draw only these `panels`, by number or name, such as 1 or f-error,x-error")
	flags.Var(&v.x, "xlim", "the ends of the first panel's horizontal axis, such as -2,2")
	flags.Var(&v.y, "ylim", "the ends of its vertical axis")
	flags.StringVar(&v.font, "font", "", "a font `file` for letters that the built-in one lacks (default: one of the system)")
}

func (v *viewFlags) view() chart.View {
	return chart.View{Title: v.title, Panels: v.panels, X: v.x, Y: v.y}
}

// checkView refuses, before any work, a view that cannot be drawn.
func (inv *invocation) checkView() error {
	v := &inv.picture
	if inv.plotPath == "" && (cmp.Or(v.title, v.font) != "" || v.panels != nil || v.x != nil || v.y != nil) {
		return errors.New("--title, --panel, --xlim, --ylim and --font change a picture: add --plot FILE")
	}
	if v.panels != nil && len(v.panels) == 0 {
		return errors.New("--panel is empty: give a number or a name, such as 1")
	}
	for i, ends := range []vector{v.x, v.y} {
		if ends != nil && (len(ends) != 2 || ends[0] >= ends[1]) {
			return fmt.Errorf("--%clim needs two numbers, the lower first, such as -2,2", 'x'+i)
		}
	}
	if v.font == "" {
		return nil
	}
	file, err := inv.readFont(v.font)
	if err == nil {
		err = chart.CheckFont(file)
	}
	if err != nil {
		return fmt.Errorf("--font %s: expected a TrueType or OpenType font: %w", v.font, err)
	}
	return nil
}

// systemFonts are where systems keep a font for Chinese, and then one for symbols.
var systemFonts = []string{
	`C:\Windows\Fonts\msyh.ttc`,
	`C:\Windows\Fonts\simhei.ttf`,
	`C:\Windows\Fonts\simsun.ttc`,
	"/System/Library/Fonts/Hiragino Sans GB.ttc",
	"/System/Library/Fonts/STHeiti Light.ttc",
	"/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
	"/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/google-noto-cjk/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
	"/usr/share/fonts/google-noto-sans-cjk-vf-fonts/NotoSansCJK-VF.ttc",
	"/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
	"/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
	"/usr/share/fonts/wenquanyi/wqy-microhei/wqy-microhei.ttc",
	"/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
	"/mnt/c/Windows/Fonts/msyh.ttc",
	`C:\Windows\Fonts\seguisym.ttf`,
	"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
}

// fonts yields the user's font, and then those that the system has.
func (inv *invocation) fonts(yield func([]byte) bool) {
	for _, path := range slices.Concat([]string{inv.picture.font}, systemFonts) {
		if file, err := inv.readFont(path); err == nil && !yield(file) {
			return
		}
	}
}

func (inv *invocation) readFont(path string) ([]byte, error) {
	const largest = 256 << 20
	file, err := inv.files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, largest))
}
