package playground

// Synthetic points: a curve or some clusters, with normal noise.
const (
	linePoints = "0.51,1.66;1.29,2.34;1.87,3.84;2.71,3.69;3.52,2.86;4.16,4.45;5.05,4.67;5.41,5.02;6.27,6.8;6.87,6.37;7.58,5.9;" +
		"8.39,7.9;9.17,8.16"
	wavePoints = "-1,-0.35;-0.82,-0.8;-0.64,-1.06;-0.45,-0.98;-0.27,-0.81;-0.09,-0.26;0.09,0.6;0.27,0.59;0.45,0.83;0.64,0.9;" +
		"0.82,0.83;1,0.01"
	enzymePoints  = "0.05,29.39;0.1,33.46;0.2,61.5;0.3,85.44;0.5,106.79;0.75,127.34;1,145.11;1.5,161.52;2,167.24;2.5,171.04;3,183.19"
	overlapPoints = "-0.6,-0.94,0;0.21,-1.6,0;-0.84,-0.04,0;-1.01,-1.27,0;-0.65,-1.24,0;-1.6,-1.72,0;0.3,-1.25,0;0.15,-0.32,0;-1.26,-0.03,0;" +
		"-0.73,-0.57,0;-2.38,-0.63,0;-0.11,-0.21,0;-0,0.79,0;-0.59,1.27,0;-0.51,0.46,1;-1.52,1.52,1;1.09,2.39,1;0.63,-1.33,1;" +
		"2.28,-0.64,1;-0.27,0.52,1;1.63,0.19,1;1.19,-1.18,1;2.73,0.63,1;1.12,1.29,1;1.17,0.9,1;0.07,0.59,1;1.44,1.74,1;" +
		"0.88,0.79,1"
	ringPoints = "0.77,0.11,0;0.61,0.36,0;0.11,0.89,0;-0.16,0.67,0;0.13,0.59,0;-0.53,0.03,0;-0.77,-0.18,0;-0.23,-0.66,0;0.42,-0.46,0;" +
		"0.61,-0.41,0;2.62,0.11,1;1.86,0.9,1;1.72,1.42,1;1.24,1.95,1;0.78,2.21,1;-0.33,2.4,1;-1.21,2.11,1;-1.7,1.65,1;" +
		"-2.24,0.84,1;-2.52,-0.09,1;-2.06,-0.65,1;-1.29,-1.05,1;-1.37,-2.06,1;-0.13,-2.08,1;0.11,-2.07,1;0.87,-2.08,1;" +
		"1.43,-1.47,1;2.52,-0.68,1"
	threePoints = "-1.67,0.76,0;-1.92,-1.1,0;-1.78,-0.71,0;-1.82,0.02,0;-1.8,-0.61,0;-1.44,-1.6,0;-2.28,-1.04,0;-3.2,-0.99,0;" +
		"-1.54,-0.9,0;1.55,-0.75,1;1.36,-0.55,1;0.46,-0.36,1;0.99,-0.66,1;1.28,-1.3,1;1.05,-0.06,1;0.84,-1.84,1;1.75,-0.82,1;" +
		"1.63,-1.67,1;-0.45,2.23,2;-0.72,2.03,2;0.51,1.69,2;-0.85,2.93,2;0.09,1.74,2;-0.26,0.94,2;-0.18,1.74,2;-0.59,1.68,2;" +
		"0.8,1.91,2"
)

var dataExamples = []example{
	{"svm", "SVM: the chapter's four points", "Only the two support vectors matter. Drag another point, and nothing changes until it crosses the margin.",
		State{"model": "svm", "points": "1,1,1;2,3,1;-1,-1,0;-3,-2,0", "frame": "-4,4,-3.5,4.5"}},
	{"line", "A line by three methods", "The normal equation, batch descent and stochastic descent reach the same line, at different costs. The points are synthetic.",
		State{"model": "line", "points": linePoints, "fits": "normal batch sgd"}},
	{"overfit", "Overfitting, and two cures", "A polynomial of degree 9 follows the noise of these synthetic points. Raise the ridge or the lasso to calm it.",
		State{"model": "line", "points": wavePoints, "degree": "9", "frame": "-1.2,1.2,-2,2"}},
	{"enzyme", "A typed curve: enzyme kinetics", "The fit needs no start. Try another curve on these synthetic points, such as rate = a*conc^k.",
		State{"model": "curve", "points": enzymePoints, "xname": "conc", "yname": "rate", "curve": "rate = Vmax*conc/(Km + conc)", "frame": "0,3.3,0,210"}},
	{"logistic", "Logistic regression", "Every one of these synthetic points pulls on the boundary. Drag the classes apart, and only a penalty keeps the weights finite.",
		State{"model": "logreg", "points": overlapPoints}},
	{"soft", "SVM: a soft margin", "A low C buys a wide margin by letting these synthetic points violate it.",
		State{"model": "svm", "points": overlapPoints}},
	{"ring", "SVM: a ring needs a kernel", "No line separates these synthetic classes. A high γ wraps the boundary around single points.",
		State{"model": "svm", "points": ringPoints, "kernel": "rbf", "gamma": "0.5", "c": "10"}},
	{"three", "Three classes", "Logistic regression becomes softmax, and an SVM is trained for each pair. The points are synthetic.",
		State{"model": "logreg", "points": threePoints, "ridge": "0.1"}},
}
