// Makes every panic a bare trap. The checks stay; their messages and places go. Stable Rust has no
// setting for this.

import { type Binary, Reader, SectionId } from "./binary";

/** The functions of Rust's standard library that start a panic. */
const STARTS_PANIC = /^<?(core|alloc)\b.*::(panicking::(panic|assert_failed)\w*|\w+_fail(ed)?\b|cell::panic_|raw_vec::handle_error)/;
/** No locals, `unreachable`, `end`. */
const TRAP = Buffer.of(0x00, 0x00, 0x0b);
/** A `core::panic::Location`: the address and length of a file's name, a line and a column. */
const LOCATION_SIZE = 16;

export function silencePanics(binary: Binary): void {
  const starters = binary.functions.filter(({ name }) => STARTS_PANIC.test(name));
  if (starters.length === 0) throw new Error("found no function that starts a panic");
  for (const starter of starters) starter.body = TRAP;
  forgetLocations(binary);
}

interface Segment {
  address: number;
  bytes: Buffer;
}

function segments(binary: Binary): Segment[] {
  const data = new Reader(binary.section(SectionId.Data));
  return data.list(() => {
    const [mode, opcode, address] = [data.number(), data.number(), data.number(), data.number()] as const;
    if (mode !== 0 || opcode !== 0x41) throw new Error("a data segment is not placed by an `i32.const`");
    return { address, bytes: data.sized() };
  });
}

/** Nothing reads them now, and zeros cost no download. */
function forgetLocations(binary: Binary): void {
  const all = segments(binary);
  const fileName = (address: number, length: number): Buffer | undefined => {
    const home = all.find((it) => it.address <= address && address + length < it.address + it.bytes.length);
    const name = home?.bytes.subarray(address - home.address, address - home.address + length + 1);
    return name && length < 512 && /^[ -~]+\.rs\0$/.test(name.toString("latin1")) ? name : undefined;
  };
  const names = [];
  for (const { address, bytes } of all) {
    for (let at = -address & 3; at + LOCATION_SIZE <= bytes.length; at += 4) {
      const name = fileName(bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4));
      if (!name) continue;
      names.push(name);
      bytes.fill(0, at, at + LOCATION_SIZE);
    }
  }
  for (const name of names) name.fill(0);
}
