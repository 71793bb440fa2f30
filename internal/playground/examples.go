package playground

const valley, bowl = "½(20x^2 + y^2)", "0.1x^2 + 2y^2"

var descentExamples = []example{
	{"valley", "A narrow valley", "Plain descent zigzags across the steep direction and creeps along the flat one. Raise the rate past 0.1, and it diverges.",
		State{"f": valley, "start": "3,2.5", "methods": "sgd momentum adam", "rate": "0.085", "momentum": "0.5", "steps": "40", "frame": "-3.6,3.6,-3.2,4"}},
	{"square", "Gradient descent on x²", "The rate 0.1 multiplies x by 0.8 at each step. Try 0.5, 0.9 and 1.1.",
		State{"f": "x^2", "start": "2", "steps": "100", "frame": "-2.6,2.6,-2.6,2.6"}},
	{"quartic", "Newton on x⁴", "The curvature vanishes at the minimum, so each of Newton's steps only multiplies x by 2/3.",
		State{"f": "x^4", "start": "2", "methods": "newton", "steps": "20", "frame": "-2.2,2.2,-2.2,2.2"}},
	{"adam", "Adam does not always win", "After 50 steps Adam is at f = 5.74e-3, and plain descent at 8.15e-10.",
		State{"f": "x^2", "start": "2", "methods": "sgd adam", "frame": "-2.6,2.6,-2.6,2.6"}},
	{"nesterov", "Momentum and Nesterov", "Nesterov takes the gradient where the momentum is about to carry it, and so brakes sooner.",
		State{"f": valley, "start": "3,2.5", "methods": "momentum:form=ema nag:form=ema", "rate": "0.02", "steps": "10", "frame": "-3.6,3.6,-3.2,4"}},
	{"stability", "Stability", "The rate 0.6 is above 2/λmax = 0.5, so plain descent diverges. With momentum it converges.",
		State{"f": bowl, "start": "-5,-2", "methods": "sgd momentum", "rate": "0.6", "momentum": "0.5", "steps": "20", "frame": "-6.5,3.5,-5,5"}},
	{"adagrad", "AdaGrad's decay", "AdaGrad's effective rate only shrinks. That of RMSProp does not.",
		State{"f": bowl, "start": "-5,-2", "methods": "adagrad rmsprop:alpha=0.9", "rate": "0.3", "steps": "60", "frame": "-6,2,-4,4"}},
	{"race", "The race at a saddle point", "Press play. The adaptive rules leave the saddle point first, as they divide by its tiny slope.",
		State{"f": "x^2 - y^2", "start": "-1.5,0.001", "steps": "150", "momentum": "0.9", "frame": "-2,2,-1.5,2.5",
			"methods": "sgd:lr=0.02 momentum:lr=0.005 nag:lr=0.005 adagrad:lr=0.3 rmsprop:lr=0.03,alpha=0.9 adadelta:lr=5"}},
	{"rosenbrock", "Rosenbrock's valley", "Newton's method is given the curvature, and BFGS learns it from gradients. Both end with a rush.",
		State{"f": "100(y-x^2)^2 + (1-x)^2", "start": "-1.2,1", "methods": "cg bfgs newton", "steps": "60", "frame": "-1.7,1.7,-1.1,2.3"}},
	{"himmelblau", "Four minima", "Drag the start around Himmelblau's function, and see which minimum each method finds.",
		State{"f": "(x^2+y-11)^2 + (x+y^2-7)^2", "start": "-0.5,-0.5", "methods": "sgd momentum bfgs", "rate": "0.01", "momentum": "0.7", "frame": "-5,5,-5,5"}},
}

var constraintsExamples = []example{
	{"bound", "x² with x ≥ 1", "At x = 1 and λ = 2 all four conditions hold, and the gap is 0. Move either one, and see which fails.",
		State{"f": "x^2", "st": "x >= 1", "point": "1", "frame": "-1.5,2.8,-1.5,2.8"}},
	{"line", "A half-plane", "Slide the point along the border, until the two gradients cancel.",
		State{"f": "(x-2)^2 + (y-1)^2", "st": "x + y <= 1", "point": "0,1", "frame": "-1.5,3.5,-2,3"}},
	{"corner", "Two constraints at a corner", "At the corner, both constraints push back, each with its own multiplier.",
		State{"f": "(x-2)^2 + (y-1)^2", "st": "y >= x^2\nx + y <= 2", "point": "1,1", "frame": "-2.6,3.4,-1.4,4.6"}},
	{"circle", "An equality: the circle", "The gradients line up at two points of the circle, and only one of those is a minimum.",
		State{"f": "x + y", "st": "x^2 + y^2 = 2", "point": "1,-1", "frame": "-2.5,2.5,-2.5,2.5"}},
	{"simplex", "The simplex method", "Step through the pivots of this linear program. Only at the last vertex can the constraints balance ∇f.",
		State{"sense": "maximize", "f": "3x + 5y", "st": "x <= 4\n2y <= 12\n3x + 2y <= 18\nx >= 0\ny >= 0", "point": "0,0", "step": "0", "frame": "-2.5,8,-2,8.5"}},
	{"gap", "A duality gap", "This problem is not convex, and no λ lifts d(λ) as high as p*.",
		State{"f": "x^4 - 3x^2 + x", "st": "x >= -0.5", "point": "-0.5", "frame": "-2,2,-2,2"}},
}

var problemExamples = []example{
	{"bound", "x² with x ≥ 1", "Type a problem as the book prints it. The shadow price is the slope of the optimum as the 1 rises.",
		State{"text": "minimize x^2\nsubject to\n  x >= 1\n"}},
	{"simplex", "A linear program, with its tableaus", "The simplex method works in exact fractions, and gives the ranges over which the answer holds.",
		State{"text": "maximize 3x1 + 5x2\nsubject to\n  cutting:   x1 <= 4\n  sanding:   2x2 <= 12\n  finishing: 3x1 + 2x2 <= 18\n  x1, x2 >= 0\n", "method": "simplex"}},
	{"equations", "Two equations", "With no objective, the problem is to meet the constraints.",
		State{"text": "x^2 + y^2 = 4\nexp(x) + y = 1\nstart x = 1\nstart y = -1\n"}},
	{"lasso", "Matrices and a kink: the lasso", "A convex problem with a norm is rewritten as the program that it is.",
		State{"text": "let A = [1 2 0; 3 1 1; 0 1 4; 2 0 1]\nlet b = [1, 4, 0.5, 3]\nlet weight = 2\nminimize norm(A x - b)^2 + weight * norm(x, 1)\n"}},
	{"sweep", "A sweep: the price of a constraint", "The optimum is b² while the constraint binds, and its slope is the multiplier.",
		State{"text": "let b = 1\nminimize x^2\nsubject to\n  x >= b\n", "sweep": "b=-1,0,0.5,1,1.5,2"}},
	{"cart", "Optimal control: stop a cart", "Vectors and a repeated constraint give 152 variables in a few lines.",
		State{"text": `# Bring a cart to rest with the least effort.
let N = 50
let h = 1/N
var x[0..N]
var v[0..N]
var u[0..N-1]
minimize h * sum(u^2)
subject to
  move: x[t+1] = x[t] + h*v[t] for t = 0..N-1
  push: v[t+1] = v[t] + h*(u[t] - sin(x[t])) for t = 0..N-1
  -5 <= u <= 5
  x[0] = 1; v[0] = 0; x[N] = 0; v[N] = 0
start x[t] = 1 - t/N for t = 0..N
`}},
}
