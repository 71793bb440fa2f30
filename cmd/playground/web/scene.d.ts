// What the Go program sends. Package internal/playground explains each field.

type State = Record<string, string>;

interface Question {
  want: "form" | "scene" | "files";
  state: State;
  moved?: string;
  dragged?: boolean;
  backdrops?: string[];
}

interface Scene {
  state: State;
  controls?: Control[];
  mistake?: Mistake;
  understood?: string;
  panels?: Panel[];
  timeline?: { last: number; sets?: State[] };
  cards?: Card[];
  commands?: string[];
  offers?: string;
  file?: string;
}

interface Mistake {
  key: string;
  text: string;
  caret: string;
}

interface Control {
  kind: string;
  key: string;
  label: string;
  value: string;
  help?: string;
  group?: string;
  options?: Choice[];
  range?: Reach;
  sets?: State;
}

interface Choice {
  value: string;
  label: string;
  style?: string;
  sets?: State;
}

interface Reach {
  low: number;
  high: number;
  step: number;
  zero: boolean;
}

interface Card {
  name: string;
  title: string;
  beside?: boolean;
  head?: string[];
  rows?: string[][];
  styles?: string[];
  timed?: boolean;
  report?: string;
  notes?: { text: string; style?: string }[];
}

interface Panel {
  name: string;
  title: string;
  x: Axis;
  y: Axis;
  backdropKey: string;
  backdrop?: Mark[];
  marks?: Mark[];
  legend?: { style: string; text: string }[];
  handles?: Handles;
}

interface Axis {
  label: string;
  low: number;
  high: number;
  ticks: { at: number; label: string }[] | null;
}

interface Mark {
  kind: string;
  style: string;
  lines?: number[][];
  areas?: Mark[];
  text?: string;
}

interface Handles {
  key: string;
  label: string;
  at: number[];
  many: boolean;
  suffix: string;
}

/** Changes some keys of the state. The user moved one of them, perhaps by dragging. */
type Change = (values: State, moved: string, dragged?: boolean) => void;

// What wasm_exec.js, from Go's distribution, gives a worker.

declare function importScripts(url: string): void;

declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

type Stream = (descriptor: number, buffer: Uint8Array, offset: number, length: number, position: null, done: (error: null, count: number) => void) => void;

declare const fs: { read: Stream; write: Stream };
