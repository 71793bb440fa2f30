* Synthetic: the most profitable mix of chairs and tables.
NAME workshop
OBJSENSE MAX
ROWS
 N profit
 L wood
 L labour
 L paint
COLUMNS
 chairs profit 30 wood 2
 chairs labour 3 paint 1
 tables profit 50 wood 5
 tables labour 2 paint 1
RHS
 stock wood 90 labour 80
 stock paint 40
ENDATA
