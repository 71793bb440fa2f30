package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"gonum.org/v1/gonum/mat"
)

// inputs are a Python function's keyword arguments. A []float64 or *mat.Dense
// arrives as a NumPy array, and anything else through JSON.
type inputs map[string]any

// python times a peer. The function, such as "linreg.lstsq", is in peers/: it
// takes the inputs and returns the solver to time. See peers/serve.py.
func (l *lab) python(name, function string, arguments inputs) contender {
	return contender{
		name: name,
		first: func() (sample, error) {
			sent, err := l.encode(arguments)
			if err != nil {
				return sample{}, err
			}
			r, err := l.ask(map[string]any{"name": name, "function": function, "inputs": sent})
			return sample{r.Answer, r.Seconds, r.Bytes}, err
		},
		again: func() (float64, error) {
			r, err := l.ask(map[string]any{"name": name, "shortest": shortestTurn.Seconds()})
			return r.Seconds, err
		},
	}
}

func (l *lab) encode(arguments inputs) (inputs, error) {
	sent := inputs{}
	for key, value := range arguments {
		var shape []int
		var rows [][]float64
		switch v := value.(type) {
		case []float64:
			shape, rows = []int{len(v)}, slices.Collect(slices.Chunk(v, 1<<16))
		case *mat.Dense:
			shape = []int{v.RawMatrix().Rows, v.RawMatrix().Cols}
			for i := range shape[0] {
				rows = append(rows, v.RawRowView(i))
			}
		default:
			sent[key] = value
			continue
		}
		path := l.scratchFile(key + ".f64")
		if err := writeFloats(path, rows); err != nil {
			return nil, err
		}
		sent[key] = map[string]any{"array": path, "shape": shape}
	}
	return sent, nil
}

func writeFloats(path string, rows [][]float64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	for _, row := range rows {
		_ = binary.Write(w, binary.NativeEndian, row) // Flush reports it
	}
	return errors.Join(w.Flush(), file.Close())
}

type pythonServer struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *json.Decoder
}

type reply struct {
	Answer         []float64
	Seconds, Bytes float64
	Absent         bool
	Error          string
}

// peerEnvironment drops the settings that hold OpenBLAS below its real speed.
func peerEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
}

// checkPython says once why the Python peers will be absent, if they will.
func (l *lab) checkPython() {
	if err := exec.Command(l.interpreter, "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run(); err != nil {
		log.Printf("-python %s is no Python 3.10 or later, so its peers are absent: %v", l.interpreter, err)
		l.interpreter = ""
	}
}

func startPython(interpreter string) (*pythonServer, error) {
	cmd := exec.Command(interpreter, "peers/serve.py")
	cmd.Env, cmd.Stderr = peerEnvironment(), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	requests, errIn := cmd.StdinPipe()
	replies, errOut := cmd.StdoutPipe()
	if errors.Join(errIn, errOut) != nil || cmd.Start() != nil {
		return nil, errAbsent
	}
	return &pythonServer{cmd, requests, json.NewDecoder(replies)}, nil
}

// ask lets Python run for one request. In between it is paused, or the threads
// that its libraries leave spinning would slow the next side.
func (l *lab) ask(request map[string]any) (r reply, err error) {
	if l.server == nil {
		if l.server, err = startPython(l.interpreter); err != nil {
			return r, err
		}
	}
	s := l.server
	if err = errors.Join(s.cmd.Process.Signal(syscall.SIGCONT), json.NewEncoder(s.requests).Encode(request)); err == nil {
		err = errors.Join(s.replies.Decode(&r), s.cmd.Process.Signal(syscall.SIGSTOP))
	}
	switch {
	case err != nil:
		l.dismissPython()
		return r, fmt.Errorf("the peer's process ended: %w", err)
	case r.Absent:
		return r, errAbsent
	case r.Error != "":
		return r, errors.New(r.Error)
	}
	return r, nil
}

func (l *lab) dismissPython() {
	if l.server != nil {
		_ = l.server.cmd.Process.Kill()
		_ = l.server.cmd.Wait()
		l.server = nil
	}
}
