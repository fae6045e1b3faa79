// The browser's zlib, which spares the page a copy of its own.

/** A stream inflates each piece whole, and a piece can grow a thousandfold. */
const PIECE = 4096;

export async function deflate(text: string): Promise<Uint8Array> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

/** Stops as soon as it has more than `limit` bytes. Rejects data that is damaged. */
export async function inflate(packed: Uint8Array, limit: number): Promise<Uint8Array> {
  const pieces = new ReadableStream<BufferSource>({
    start(stream): void {
      for (let at = 0; at < packed.length; at += PIECE) stream.enqueue(packed.slice(at, at + PIECE));
      stream.close();
    },
  });
  let size = 0;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, stream): void {
      stream.enqueue(piece);
      size += piece.length;
      if (size > limit) stream.terminate();
    },
  });
  const text = pieces.pipeThrough(new DecompressionStream("deflate")).pipeThrough(capped);
  return new Uint8Array(await new Response(text).arrayBuffer());
}
