// As much of WebAssembly's binary format as it takes to edit whole functions and their names.

export const enum SectionId {
  Custom = 0,
  Code = 10,
  Data = 11,
}

const FUNCTION_NAMES = 1;

/** Reads unsigned LEB128 numbers, and runs of bytes that start with their length. */
export class Reader {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  get isDone(): boolean {
    return this.#at >= this.bytes.length;
  }

  number(): number {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = this.bytes.readUInt8(this.#at++);
      value += (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /** A view, not a copy. */
  sized(): Buffer {
    const length = this.number();
    return this.bytes.subarray(this.#at, (this.#at += length));
  }

  list<T>(item: () => T): T[] {
    return Array.from({ length: this.number() }, item);
  }

  /** The rest, as sections: each an id and its contents. */
  sections(): [number, Buffer][] {
    const sections: [number, Buffer][] = [];
    while (!this.isDone) sections.push([this.number(), this.sized()]);
    return sections;
  }
}

const number = (value: number): Buffer =>
  value < 0x80 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 0x7f) | 0x80), number(value >>> 7)]);
const sized = (...parts: Buffer[]): Buffer => Buffer.concat([number(Buffer.concat(parts).length), ...parts]);
const list = (items: Buffer[]): Buffer => Buffer.concat([number(items.length), ...items]);

export interface Func {
  name: string;
  body: Buffer;
}

export class Binary {
  /** The functions that the module defines, in its order. Edit them, then call `write`. */
  readonly functions: Func[];
  readonly #header: Buffer;
  readonly #sections: [number, Buffer][];
  readonly #importCount: number;

  constructor(wasm: Buffer) {
    const module = new WebAssembly.Module(wasm as BufferSource);
    this.#importCount = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function").length;
    this.#header = wasm.subarray(0, 8);
    this.#sections = new Reader(wasm.subarray(8)).sections().filter(([id]) => id !== SectionId.Custom);

    const [nameSection = new ArrayBuffer(0)] = WebAssembly.Module.customSections(module, "name");
    const names = new Reader(find(new Reader(Buffer.from(nameSection)).sections(), FUNCTION_NAMES));
    const nameOf = new Map(names.list(() => [names.number(), names.sized().toString()]));
    const code = new Reader(this.section(SectionId.Code));
    this.functions = code.list(() => code.sized()).map((body, at) => ({ body, name: nameOf.get(this.#importCount + at) ?? "" }));
  }

  section(id: SectionId): Buffer {
    return find(this.#sections, id);
  }

  write(): Buffer {
    const code = list(this.functions.map(({ body }) => sized(body)));
    const names = this.functions.map(({ name }, at) => Buffer.concat([number(this.#importCount + at), sized(Buffer.from(name))]));
    return Buffer.concat([
      this.#header,
      ...this.#sections.flatMap(([id, contents]) => [number(id), sized(id === SectionId.Code ? code : contents)]),
      number(SectionId.Custom),
      sized(sized(Buffer.from("name")), number(FUNCTION_NAMES), sized(list(names))),
    ]);
  }
}

function find(sections: [number, Buffer][], wanted: number): Buffer {
  const found = sections.find(([id]) => id === wanted);
  if (!found) throw new Error(`the engine lacks a section with the id ${wanted}`);
  return found[1];
}
