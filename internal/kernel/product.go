package kernel

import "sync"

//go:generate go run -C asm . product

// Products are blocked for the caches as in K. Goto and R. van de Geijn,
// "Anatomy of high-performance matrix multiplication" (2008): a tile of C stays
// in registers, a panel of B in the first cache, and a block of A in the second.
const (
	blockDepth = 160
	blockRows  = 256
	blockCols  = 96 // of C, for one thread at a time; a multiple of every tile's width

	sharedMultiplications = 1 << 20 // from here on, threads pay
)

// tileSize is what one call of addTile covers, on each path.
var tileSize = [...]struct{ rows, cols int }{portable: {8, blockCols}, avx2: {4, 12}, avx512: {8, 24}}

// AddProduct sets C += αAB.
func AddProduct(c Matrix, alpha float64, a, b Matrix) {
	checkLength(a.Rows == c.Rows && a.Cols == b.Rows && a.whole())
	product{c: c, alpha: alpha, a: a.Data, rowStep: a.Stride, depthStep: 1, b: b}.add()
}

// AddTransProduct sets C += αAᵀB.
func AddTransProduct(c Matrix, alpha float64, a, b Matrix) {
	transProduct(c, alpha, a, b).add()
}

// AddUpperTransProduct is AddTransProduct for the entries on and above C's
// diagonal, at half the cost; with B = A it forms a Gram matrix. C need not be
// square. Entries below the diagonal may be overwritten with anything.
func AddUpperTransProduct(c Matrix, alpha float64, a, b Matrix) {
	p := transProduct(c, alpha, a, b)
	p.upper = true
	p.add()
}

func transProduct(c Matrix, alpha float64, a, b Matrix) product {
	checkLength(a.Cols == c.Rows && a.Rows == b.Rows && a.whole())
	return product{c: c, alpha: alpha, a: a.Data, rowStep: 1, depthStep: a.Stride, b: b}
}

// product is C += αAB, where A(i, k) = a[i·rowStep + k·depthStep].
type product struct {
	c, b               Matrix
	alpha              float64
	a                  []float64
	rowStep, depthStep int
	upper              bool
}

func (p product) add() {
	checkLength(p.b.Cols == p.c.Cols && p.b.whole() && p.c.whole())
	rows, cols, depth := p.c.Rows, p.c.Cols, p.b.Rows
	switch {
	case rows*cols*depth < sharedMultiplications:
		p.addAlone()
	case depth >= Workers()*max(rows, cols):
		// A small C has too few blocks to share, but a copy of it for each thread is cheap.
		share(task{kind: taskProductDepth, product: p, total: p.c, pieces: Workers()})
	default:
		share(task{kind: taskProductBlocks, product: p, pieces: p.blocks()})
	}
}

// terms returns the part of the product that the rows [from, to) of B give.
func (p product) terms(from, to int) product {
	p.b = p.b.Slice(from, to, 0, p.b.Cols)
	p.a = p.a[min(from*p.depthStep, len(p.a)):]
	return p
}

// depthBlock splits the depth evenly, so that no last block is left shallow.
func (p *product) depthBlock() int { return ceilDiv(p.b.Rows, ceilDiv(p.b.Rows, blockDepth)) }

func (p *product) addAlone() {
	for k := 0; k < p.b.Rows; k += p.depthBlock() {
		for i := 0; i < p.c.Rows; i += blockRows {
			p.addPanels(i, 0, p.c.Cols, k)
		}
	}
}

func (p *product) blocks() int { return ceilDiv(p.c.Rows, blockRows) * ceilDiv(p.c.Cols, blockCols) }

func (p *product) addBlock(block int) {
	across := ceilDiv(p.c.Cols, blockCols)
	i, j := block/across*blockRows, (across-1-block%across)*blockCols // the fullest blocks first
	for k := 0; k < p.b.Rows; k += p.depthBlock() {
		p.addPanels(i, j, min(j+blockCols, p.c.Cols), k)
	}
}

type panelBuffer [blockDepth * blockCols]float64

var panelBuffers = sync.Pool{New: func() any { return new(panelBuffer) }}

// addPanels adds one block of depth, from k on, to the block of rows that
// starts at top, in the columns [left, right).
func (p *product) addPanels(top, left, right, k int) {
	tile := tileSize[active]
	depth := min(p.depthBlock(), p.b.Rows-k)
	// Rows of B far apart collide in the cache. A compact copy pays if enough tiles use it.
	const farStride, manyRows = 64, 48
	var buffer *panelBuffer
	if p.b.Stride > farStride && p.c.Rows-top >= manyRows {
		buffer = panelBuffers.Get().(*panelBuffer)
		defer panelBuffers.Put(buffer)
	}
	for j := left; j < right; j += tile.cols {
		end := min(j+tile.cols, right)
		bottom := min(top+blockRows, p.c.Rows)
		if p.upper {
			bottom = min(bottom, end)
		}
		b, stride := p.b.Data[k*p.b.Stride+j:], p.b.Stride
		if buffer != nil && bottom-top >= manyRows {
			copyRows(buffer[:], tile.cols, b[:end-j], stride, depth)
			b, stride = buffer[:], tile.cols
		}
		for i := top; i < bottom; i += tile.rows {
			start := j
			if p.upper {
				start = max(j, i)
			}
			addTile(p.c.Data[i*p.c.Stride+start:], p.c.Stride, p.alpha,
				p.a[i*p.rowStep+k*p.depthStep:], p.rowStep, p.depthStep,
				b[start-j:], stride, min(tile.rows, bottom-i), end-start, depth)
		}
	}
}

// copyRowsGo copies rows as long as src, the first of which is src.
func copyRowsGo(dst []float64, dstStride int, src []float64, srcStride, rows int) {
	for i := range rows {
		copy(dst[i*dstStride:], src[i*srcStride:i*srcStride+len(src)])
	}
}

func addTileGo(c []float64, cStride int, alpha float64, a []float64, rowStep, depthStep int, b []float64, bStride, rows, cols, depth int) {
	for i := range rows {
		row := c[i*cStride:][:cols]
		weight := func(k int) float64 { return alpha * a[i*rowStep+k*depthStep] }
		k := 0
		for ; k+4 <= depth; k += 4 {
			addFourRowsGo(row, b[k*bStride:], bStride, weight(k), weight(k+1), weight(k+2), weight(k+3))
		}
		for ; k < depth; k++ {
			addScaledToGo(row, row, weight(k), b[k*bStride:])
		}
	}
}
