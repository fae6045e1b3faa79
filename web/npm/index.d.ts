// The whole interface of the package. Later releases may add fields, and values to the unions.

/** Compiles the engine. Each call gives one with a memory of its own. */
export function load(options?: LoadOptions): Promise<Engine>;

export interface LoadOptions {
  /** The contents of `wavepass/engine.wasm`, for a bundler that does not keep it beside the script. */
  wasm?: Uint8Array | ArrayBuffer;
}

export interface Engine {
  /** The version of wavepass. */
  readonly version: string;
  /** The version of LLVM whose output it gives. */
  readonly llvmVersion: string;
  /**
   * Runs on the calling thread. Bad IR, bad arguments and a failure of the engine itself are
   * errors in the report, and the next run is not affected.
   *
   * @throws {TypeError} If the request does not have the types below.
   */
  run(request: Request): Report;
  /**
   * Makes a link that opens the module on the page. Nothing is uploaded.
   *
   * Rejects if the input cannot be decoded, the link would be too long, or `base` is no address.
   */
  link(request: LinkRequest): Promise<string>;
}

export interface LinkRequest extends Pick<Request, "ir" | "args"> {
  /** Where the page is. */
  base: string;
  /** The tab to open, such as `diff` or `call-graph`. */
  view?: string;
}

export interface Request {
  /** Text or bitcode, as it was saved or pasted. For `filecheck`, the check file. */
  ir: string | Uint8Array;
  /** The tool's arguments: one word each, or a line that is quoted as for a shell. */
  args?: readonly string[] | string;
  /** A command of `wavepass`; `opt` by default. */
  tool?: "opt" | "split" | "filecheck" | "lit" | "reduce" | "run" | "check";
  /** The other files that the arguments name. The text that `filecheck` checks is the file `-`. */
  files?: Readonly<Record<string, string | Uint8Array>>;
  /** The name in `; ModuleID`; `<stdin>` by default. */
  fileName?: string;
}

export interface Report {
  /** Whether no diagnostic is an error. */
  succeeded: boolean;
  /** The module after the passes. It is empty after an error and under `-disable-output`. */
  output: string;
  diagnostics: Diagnostic[];
  /** Those that `-pass-remarks` and its like select. */
  remarks: Remark[];
  /** Printed analyses and IR dumps, which LLVM writes to standard error. */
  printouts: Printout[];
  /** What a command would write besides its output, such as the parts of a split module. */
  files: OutputFile[];
  /** What became of each directive, for `filecheck`. */
  checks: Check[];
  /** What became of each RUN line, for `lit`. */
  runs: RunLine[];
  /** What `check` found for each function. */
  verdicts: Verdict[];
  /** How far `reduce` has come. The smallest module so far is the output. */
  reduction?: Reduction;
}

export type Status = "passed" | "failed" | "skipped";

export interface Check {
  /** The directive without its colon, such as `CHECK-NEXT`. */
  name: string;
  status: Status;
  /** Why it failed. */
  reason?: string;
  span?: Span;
}

export interface RunLine {
  /** The command as written. */
  text: string;
  status: Status;
  /** Why it failed or was skipped. */
  reason?: string;
  /** Whether it is inconclusive: it failed here, but may not under LLVM. Its status is `skipped`. */
  isInDoubt: boolean;
  span: Span;
  /** What its programs said. */
  diagnostics: Diagnostic[];
  checks: Check[];
}

export interface Verdict {
  /** With its `@`. */
  function: string;
  agreement: "same" | "differs" | "unsure";
  /** The answer and its grounds, in one line. */
  message: string;
  /** The arguments of `run` for an input on which the two sides differ. */
  launch: string[];
  /** The first pass after which they differ. */
  pass?: string;
}

export interface Reduction {
  /** The argument with which a run on the output carries on; absent once nothing more can go. */
  resume?: string;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  /** What it is about. `subset`, `partial` and `departure` say that LLVM's result may differ. */
  topic: string;
  message: string;
  /** What to do about it. */
  hint?: string;
  span?: Span;
}

export interface Remark {
  kind: "passed" | "missed" | "analysis";
  pass: string;
  /** A fixed identifier, such as `FlatAddrspaceAccesses`. */
  name: string;
  /** Without the `@`. */
  function: string;
  message: string;
  /** The value of the property that `name` names, for a remark that reports one. */
  figure?: number;
  /** `file:line:column`, from the debug info. */
  debugLocation?: string;
  span?: Span;
}

export interface Printout {
  pass: string;
  text: string;
}

export interface OutputFile {
  name: string;
  text: string;
}

/** A range of the input. */
export interface Span {
  start: Position;
  end: Position;
}

export interface Position {
  /** From 1. */
  line: number;
  /** As LLVM counts it: in bytes, from 1. */
  column: number;
  /** As JavaScript counts it: in UTF-16 code units, from 0. */
  utf16Column: number;
}
