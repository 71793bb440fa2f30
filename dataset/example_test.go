package dataset_test

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
)

func Example() {
	ctx := context.Background()
	file, err := dataset.Open(ctx, "testdata/homes.csv", &dataset.Options{Target: "price"})
	if err != nil {
		panic(err)
	}
	defer func() { _ = file.Close() }()
	table, err := file.Load(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Println(file.Schema.Terms(), table.Y, file.Dropped)
	fmt.Printf("%v\n", mat.Formatted(table.X))
	// Output:
	// [area kind=house] [131 402.5 188] 1
	// ⎡52.5     0⎤
	// ⎢ 140     1⎥
	// ⎣  75     0⎦
}

func ExampleFile_Scan() {
	ctx := context.Background()
	file, err := dataset.Open(ctx, "testdata/homes.csv", nil)
	if err != nil {
		panic(err)
	}
	defer func() { _ = file.Close() }()

	total := 0.0
	err = file.Scan(ctx, func(block *dataset.Table) error {
		total += floats.Sum(block.Y)
		return nil
	})
	fmt.Println(total, file.Rows, err)
	// Output: 721.5 3 <nil>
}
