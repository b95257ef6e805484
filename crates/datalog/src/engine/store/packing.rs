//! Several columns as one integer: the values side by side if they fit, else a hash of them.

use smallvec::SmallVec;

use super::Frame;
use crate::value::Word;

pub(crate) fn bits_of(word: Word) -> u32 {
    Word::BITS - word.leading_zeros()
}

/// Spreads a word over the *high* bits of the result. One multiplication would be quicker, but
/// would let some arithmetic progressions, such as times a day apart, pile up in a table.
#[inline(always)]
pub(super) fn scatter(word: Word) -> u64 {
    let once = word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (once ^ (once >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// An integer that holds packed columns.
pub(super) trait Packed: Copy + Default + Eq + Send {
    /// `word` must fit in the bits from `shift` up, which must be clear.
    fn with(self, word: Word, shift: u32) -> Self;
    /// A hash, good in all 32 bits.
    fn tag(self) -> u32;
}

macro_rules! packed {
    ($integer:ty, $key:ident => $hash:expr) => {
        impl Packed for $integer {
            #[inline(always)]
            fn with(self, word: Word, shift: u32) -> Self {
                self | (word as Self).wrapping_shl(shift)
            }

            #[inline(always)]
            fn tag(self) -> u32 {
                let $key = self;
                ($hash >> 32) as u32
            }
        }
    };
}
packed!(u32, key => scatter(key.into()));
packed!(u64, key => scatter(key));
packed!(u128, key => scatter(scatter((key >> 64) as u64) ^ key as u64));

/// How many bits each column takes.
#[derive(Clone, Debug)]
pub(super) struct Packing {
    bits: SmallVec<[u8; 16]>,
    total: u32,
}

impl Packing {
    pub fn new(bits: impl Iterator<Item = u32>) -> Self {
        let bits: SmallVec<_> = bits.map(|bits| bits as u8).collect();
        Self { total: bits.iter().map(|&bits| u32::from(bits)).sum(), bits }
    }

    pub fn total(&self) -> u32 {
        self.total
    }

    /// Whether rows with equal [`Packing::codes`] are equal.
    pub fn is_exact(&self) -> bool {
        self.total <= u64::BITS
    }

    /// The bits that no value of each column has.
    pub fn spare_bits(&self) -> impl Iterator<Item = Word> {
        self.bits.iter().map(|&bits| Word::MAX.checked_shl(bits.into()).unwrap_or(0))
    }

    /// Replaces `out` by the packed `columns` of each row. They must fit.
    #[inline]
    pub fn pack<P: Packed>(&self, frame: &Frame, columns: &[usize], out: &mut Vec<P>) {
        out.clear();
        let (mut shift, packed) = match *columns {
            [] => return out.resize(frame.len, P::default()),
            [a] => return out.extend(frame.column(a).iter().map(|&a| P::default().with(a, 0))),
            [a, b, ..] => {
                let (pairs, shift) = (frame.column(a).iter().zip(frame.column(b)), self.bits[0]);
                out.extend(pairs.map(|(&a, &b)| P::default().with(a, 0).with(b, shift.into())));
                (u32::from(shift + self.bits[1]), 2)
            }
        };
        for (&column, &bits) in columns.iter().zip(&self.bits).skip(packed) {
            out.iter_mut()
                .zip(frame.column(column))
                .for_each(|(p, &word)| *p = p.with(word, shift));
            shift += u32::from(bits);
        }
    }

    /// Replaces `out` by one word a row: packed if that is exact, else hashed.
    #[inline]
    pub fn codes(&self, frame: &Frame, columns: &[usize], out: &mut Vec<u64>) {
        if self.is_exact() {
            return self.pack(frame, columns, out);
        }
        out.clear();
        out.resize(frame.len, 0);
        for &column in columns {
            out.iter_mut()
                .zip(frame.column(column))
                .for_each(|(hash, &word)| *hash = mix(*hash, word));
        }
    }
}

/// Adds a word to a running hash.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: Word) -> u64 {
    let product = u128::from(hash ^ word ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}
