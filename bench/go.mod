module github.com/optmath/optmath/bench

go 1.26.0

require (
	github.com/optmath/optmath v0.0.0
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/tphakala/simd v1.16.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/optmath/optmath => ../
