//! Content hashes. Worlds store them, so what goes into one can never change.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Folds a sequence of fields into 63 bits, which fit a positive number in SQL and in rules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digest(u64);

impl Digest {
    pub fn statement(subject: &str, predicate: &str, object: &str, negated: bool) -> Self {
        Self::default().text(subject).text(predicate).text(object).number(negated.into())
    }

    pub fn text(self, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    #[inline]
    pub fn number(self, number: i64) -> Self {
        Self(xxh3_64_with_seed(&number.to_le_bytes(), self.0))
    }

    #[inline]
    pub fn finish(self) -> i64 {
        (self.0 >> 1) as i64
    }

    pub fn hex(self) -> String {
        format!("{:016x}", self.finish())
    }
}
