// Sorts the words of one line of LLVM IR into colours. It judges nothing: the engine finds errors.

const INSTRUCTIONS = `ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret
  unreachable fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor
  extractelement insertelement shufflevector extractvalue insertvalue alloca load store fence cmpxchg
  atomicrmw getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr
  inttoptr bitcast addrspacecast icmp fcmp phi select freeze call va_arg landingpad catchpad cleanuppad
  define declare target attributes global constant alias ifunc type source_filename`;
const TYPES = `void ptr half bfloat float double fp128 x86_fp80 ppc_fp128 label token metadata
  addrspace x vscale`;
const CONSTANTS = "true false null none undef poison zeroinitializer splat";

/** Colours stop at about this column. */
export const LONG_LINE = 1000;

const NAME = String.raw`(?:[-\w$.]+|"[^"]*")`;
const oneOf = (words: string): string => `(?:${words.split(/\s+/).join("|")})(?![\\w.])`;

/** Tried in order. Each kind has a `tok-` class in `tokens.css`. */
const PATTERNS = {
  comment: ";.*",
  label: `^${NAME}:`,
  string: `[c!]?"[^"]*"?`,
  local: `%${NAME}`,
  global: `[@$]${NAME}`,
  meta: String.raw`[!#^][-\w$.]*`,
  number: String.raw`[us]?0x[\dA-Z]\w*|-?\d+(?:\.\d*(?:e[-+]?\d+)?)?|${oneOf(CONSTANTS)}`,
  type: String.raw`i\d+\b|${oneOf(TYPES)}`,
  keyword: oneOf(INSTRUCTIONS),
  word: String.raw`[A-Za-z_][\w.]*`,
};

export type TokenKind = keyof typeof PATTERNS;
export const TOKEN_KINDS = Object.keys(PATTERNS) as TokenKind[];
const TOKEN = new RegExp(TOKEN_KINDS.map((kind) => `(${PATTERNS[kind]})`).join("|"), "g");

export interface Token {
  kind: TokenKind;
  from: number;
  to: number;
}

/** The first token of `line` that starts at or after `position`. */
export function nextToken(line: string, position: number): Token | undefined {
  TOKEN.lastIndex = position;
  const match = TOKEN.exec(line);
  const kind = TOKEN_KINDS.find((_, index) => match?.[index + 1] !== undefined);
  return match && kind ? { kind, from: match.index, to: TOKEN.lastIndex } : undefined;
}
