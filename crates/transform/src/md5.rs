//! MD5, as RFC 1321 defines it. It only makes names here.

const SHIFTS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// The first byte of the digest is the highest.
pub fn digest(message: &[u8]) -> u128 {
    let mut padded = [message, &[0x80]].concat();
    padded.resize((padded.len() + 8).next_multiple_of(64) - 8, 0);
    padded.extend((message.len() as u64 * 8).to_le_bytes());
    let mut state = [0x6745_2301u32, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    for block in padded.as_chunks::<4>().0.chunks(16) {
        let [mut a, mut b, mut c, mut d] = state;
        for step in 0..64 {
            let (mixed, word) = match step / 16 {
                0 => (b & c | !b & d, step),
                1 => (d & b | !d & c, 5 * step + 1),
                2 => (b ^ c ^ d, 3 * step + 5),
                _ => (c ^ (b | !d), 7 * step),
            };
            let constant = ((step as f64 + 1.0).sin().abs() * 4_294_967_296.0) as u32;
            let sum = [mixed, constant, u32::from_le_bytes(block[word % 16])]
                .into_iter()
                .fold(a, u32::wrapping_add);
            (a, b, c, d) = (d, b.wrapping_add(sum.rotate_left(SHIFTS[step / 16][step % 4])), b, c);
        }
        state.iter_mut().zip([a, b, c, d]).for_each(|(word, part)| *word = word.wrapping_add(part));
    }
    state.into_iter().fold(0, |all, word| all << 32 | u128::from(word.swap_bytes()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_examples_of_the_standard() {
        assert_eq!(super::digest(b""), 0xd41d8cd98f00b204e9800998ecf8427e);
        assert_eq!(
            super::digest("1234567890".repeat(8).as_bytes()),
            0x57edf4a22be3c955ac49da2e2107b67a
        );
    }
}
